import { structuredPatch } from "diff";
import { Edits } from "../approval/Edits";
import "../approval/approval.css";

export const patchOf = (from: string, to: string) =>
  structuredPatch("", "", from, to)
    .hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ])
    .join("\n");

/** A unified diff of one file, without its header. */
export const hunksOf = (diff: string) => diff.slice(Math.max(0, diff.search(/^@@/m)));

export function Patch({ title, diff }: { title: string; diff: string }) {
  const hunks = hunksOf(diff);
  if (!hunks) return <p className="sm t2">The text is the same.</p>;
  return <Edits edits={[{ path: title, diff: hunks }]} />;
}
