import type { FileEdit } from "@contracts";
import { useState } from "react";
import { Button, Lines, plural, Visible } from "../kit";

const LINES_AT_ONCE = 300;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "t3", "\\": "t3" };

export function editStat(edits: FileEdit[]) {
  const marks = edits.flatMap(({ diff }) => diff.match(/^[+-]/gm) ?? []);
  const added = marks.filter((mark) => mark === "+").length;
  return { added, removed: marks.length - added };
}

export function Edits({ edits }: { edits: FileEdit[] }) {
  return edits.map((edit, at) => <Edit key={at} edit={edit} />);
}

function Edit({ edit }: { edit: FileEdit }) {
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const lines = edit.diff.replace(/\n$/, "").split("\n");
  return (
    <figure className="edit">
      <figcaption className="h">
        <code className="prose grow">
          <Visible text={edit.path} />
        </code>
        <Lines stat={editStat([edit])} />
      </figcaption>
      {edit.diff && (
        <pre>
          {lines.slice(0, shown).map((line, at) => (
            <span key={at} className={KINDS[line.charAt(0)]}>
              <Visible text={line || " "} />
            </span>
          ))}
        </pre>
      )}
      {lines.length > shown && (
        <Button variant="quiet" onClick={() => setShown(shown * 4)}>
          Show more: {plural(lines.length - shown, "line")} left
        </Button>
      )}
    </figure>
  );
}
