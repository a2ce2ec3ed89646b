import { applyPatch, structuredPatch } from "diff";

/** `theirs` with the changes from `base` to `mine`; null if both changed the same lines, or lines side by side. */
export function merge(base: string, mine: string, theirs: string): string | null {
  const patch = structuredPatch("", "", base, mine, undefined, undefined, { context: 1 });
  const changed = (text: string) => structuredPatch("", "", base, text, undefined, undefined, { context: 1 }).hunks;
  const others = changed(theirs);
  const lengthOf = (hunks: typeof others) => hunks.reduce((sum, hunk) => sum + hunk.newLines - hunk.oldLines, 0);
  for (const hunk of patch.hunks) {
    const before = others.filter(({ oldStart, oldLines }) => oldStart + oldLines - 1 <= hunk.oldStart);
    const after = others.filter(({ oldStart }) => oldStart >= hunk.oldStart + hunk.oldLines - 1);
    if (before.length + after.length < others.length) return null;
    // A factory's lines repeat, so the hunk is told its place and not left to search for one.
    hunk.oldStart += lengthOf(before);
  }
  return applyPatch(theirs, patch) || null;
}
