import type { MemoryHit, ScoreParts } from "@contracts";
import { useState } from "react";
import { Icon, Path, Visible } from "../kit";
import { Cited, Marks, PageName, spanOf } from "./marks";
import { type Home, homeOf } from "./places";
import { SourceDialog } from "./SourceDialog";

/** As `.memory-passage` shows. */
const LINES = 4;

const PARTS: [Exclude<keyof ScoreParts, "terms">, string][] = [
  ["lexical", "words"],
  ["semantic", "meaning"],
  ["rerank", "reranker"],
  ["links", "links"],
  ["recent_use", "recent use"],
];

/** Only a few lines fit, so it begins just before the first that matches. Words that begin with a stem stand out. */
function Passage({ text, terms }: { text: string; terms: string[] }) {
  const lines = text.split("\n").filter((line) => line.trim());
  const matches = (line: string) => terms.some((term) => line.toLowerCase().includes(term));
  const first = lines.length > LINES ? Math.max(0, lines.findIndex(matches) - 1) : 0;
  const pieces = lines
    .slice(first)
    .join("\n")
    .split(/([\p{L}\p{N}]+)/u);
  return (
    <p className="prose t2 sm memory-passage">
      {first > 0 && "… "}
      {pieces.map((piece, at) =>
        terms.some((term) => piece.toLowerCase().startsWith(term)) ? (
          <b key={at}>{piece}</b>
        ) : (
          <Visible key={at} text={piece} />
        ),
      )}
    </p>
  );
}

/** A passage of a page or a source: where it is, and why it was found. */
export function Hit({ home, hit }: { home: Home; hit: MemoryHit }) {
  const { page, path, scope, title, text, start, end, score, explanation } = hit;
  const [open, setOpen] = useState(false);
  return (
    <li className="v">
      <div className="h">
        <Icon name={page ? "memory" : "file"} tone="t3" label={page ? "Page" : "Source"} />
        {page ? (
          <PageName home={homeOf(home, scope)} name={page} title={title} />
        ) : (
          <button type="button" className="cut memory-name" data-stop onClick={() => setOpen(true)}>
            <Visible text={title} />
          </button>
        )}
        <Marks page={hit} />
        {hit.draft && <span className="tag">Draft</span>}
        {scope === "global" && home && <span className="tag">Global</span>}
        <Path className="end xs t3 memory-aside" path={spanOf({ path: path ?? page ?? "", start, end })} />
      </div>
      <Passage text={text} terms={explanation.terms} />
      <div className="h wrap xs t3 memory-score">
        <span>
          Score <code className="t2">{score.toFixed(3)}</code> ={" "}
          {PARTS.flatMap(([part, words]) => {
            const share = explanation[part];
            return share ? `${words} ${share.toFixed(3)}` : [];
          }).join(" + ") || "0"}
        </span>
        {explanation.terms.length > 0 && (
          <span className="cut">
            Matches <Visible text={explanation.terms.join(", ")} />
          </span>
        )}
        {hit.citations.length > 0 && (
          <span className="h tight wrap">
            Cites <Cited citations={hit.citations} />
          </span>
        )}
      </div>
      {open && path && (
        <SourceDialog home={homeOf(home, scope)} path={path} span={hit} onClose={() => setOpen(false)} />
      )}
    </li>
  );
}
