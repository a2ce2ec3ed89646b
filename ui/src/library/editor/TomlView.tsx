import { type RefObject, useLayoutEffect, useRef } from "react";
import { ErrorPanel } from "../../kit";
import { useQuery } from "../../state";
import type { Editor } from "./useEditor";

const LINE_HEIGHT = 20;

/** Puts the caret on a line of the TOML view, counted from 1. */
export function showLine(line: number) {
  const area = document.querySelector<HTMLTextAreaElement>(".toml textarea");
  if (!area) return;
  const start = area.value.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start);
  area.scrollTop = line * LINE_HEIGHT - area.clientHeight / 2;
}

export function TomlView({ editor, ref }: { editor: Editor; ref: RefObject<HTMLElement | null> }) {
  const { doc, problems = [], actions } = editor;
  const rendered = useQuery("factory.render", doc.lead === "graph" ? { factory: doc.factory, base: doc.text } : null);
  const last = useRef("");
  const fresh = doc.lead === "text" ? doc.text : rendered.data;
  const text = fresh ?? last.current;
  useLayoutEffect(() => {
    last.current = text;
  });
  const gutter = useRef<HTMLDivElement>(null);
  const flagged = new Set(problems.flatMap(({ line }) => line ?? []));
  const lines = text.split("\n").length;
  if (rendered.error) return <ErrorPanel error={rendered.error} />;
  return (
    <div className="toml">
      <div ref={gutter} aria-hidden>
        <pre>{Array.from({ length: lines }, (_, at) => at + 1).join("\n")}</pre>
        {[...flagged].map((line) => (
          <code key={line} style={{ top: (line - 1) * LINE_HEIGHT }}>
            {line}
          </code>
        ))}
      </div>
      <textarea
        ref={(area) => {
          ref.current = area;
        }}
        className="mono"
        aria-label="TOML"
        wrap="off"
        spellCheck={false}
        readOnly={fresh === undefined}
        value={text}
        onChange={({ target }) => actions.write(target.value)}
        onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
      />
    </div>
  );
}
