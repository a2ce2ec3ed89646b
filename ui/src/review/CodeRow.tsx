import type { Side } from "@contracts";
import { Fragment, memo, useState } from "react";
import { count, Visible } from "../kit";
import { type Line, refOf } from "./lines";
import { tokensOf } from "./load";
import type { PlaceStore } from "./place";
import type { RowOf } from "./rows";
import { changedWords, type Range, spansOf } from "./spans";
import { commentOn } from "./useDiffKeys";

/** Characters of a line that are drawn at first, and with each press for more. */
const CLIP = { first: 1000, more: 20_000 };
const SIDES: Side[] = ["old", "new"];
const SIGNS = { added: "+", removed: "−", context: "" };

/** `painted` changes when more colours have arrived. */
type Props = { row: RowOf<"line">; place: PlaceStore; current: boolean; painted: number };

export const CodeRow = memo(function CodeRow({ row, place, current }: Props) {
  const words = row.old && row.new && row.old !== row.new ? changedWords(row.old.text, row.new.text) : undefined;
  const sides = row.show === "both" ? SIDES : [row.show];
  const end = row.text.lines.at(-1);
  const digits = Math.max(4, String(Math.max(end?.old ?? 0, end?.new ?? 0)).length);
  return (
    <div className={`review-line ${row.flagged ? "flagged" : ""}`} aria-current={current || undefined}>
      {sides.map((side) => {
        const line = row[side];
        if (!line) return <div key={side} className="absent" />;
        const spot = { path: row.file.path, at: refOf(line) };
        return (
          <div
            key={side}
            className={line.kind}
            data-side={row.show === "both" ? side : undefined}
            onPointerDown={() => place.setState({ cursor: spot })}
          >
            <button
              type="button"
              tabIndex={-1}
              aria-label={`Comment on ${line.kind === "removed" ? "removed " : ""}line ${spot.at.line}`}
              onClick={() => commentOn(place, spot)}
            >
              {(row.show === "both" ? [side] : SIDES).map((each) => (
                <span key={each} data-number={line[each]} style={{ width: `${digits + 0.8}ch` }} />
              ))}
            </button>
            <span className="sign">{SIGNS[line.kind]}</span>
            <Code row={row} line={line} changes={words?.[side] ?? []} />
          </div>
        );
      })}
    </div>
  );
});

function Code({ row, line, changes }: { row: RowOf<"line">; line: Line; changes: Range[] }) {
  const [drawn, setDrawn] = useState(CLIP.first);
  const { side, line: number } = refOf(line);
  const text = line.text.replace(/\r$/, "");
  // A wrapped line goes on a little further in than it began.
  const hang = Math.min(16, text.search(/[^ ]|$/) + 2);
  return (
    <code style={{ paddingLeft: `${hang}ch`, textIndent: `-${hang}ch` }}>
      {spansOf(text.slice(0, drawn), tokensOf(row.text, side, number), changes).map(
        ({ start, text, kind, changed }) => {
          const Tag = changed ? "mark" : "span";
          return changed || kind ? (
            <Tag key={start} className={kind && `tok-${kind}`}>
              <Visible text={text} />
            </Tag>
          ) : (
            <Fragment key={start}>
              <Visible text={text} />
            </Fragment>
          );
        },
      )}
      {text.length > drawn && (
        <button type="button" className="tag" onClick={() => setDrawn(drawn + CLIP.more)}>
          {count(text.length - drawn)} more characters
        </button>
      )}
      {text !== line.text && line.kind !== "context" && <small title="Ends with a carriage return">CRLF</small>}
      {line.no_newline && <small>No newline at the end</small>}
    </code>
  );
}
