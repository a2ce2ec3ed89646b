// A file's lines, and finding one again after the file has changed.

import type { DiffLine, Finding, Hunk, Side } from "@contracts";

/** `filler` lies outside every hunk, so it is shown only when asked for. */
export type Line = DiffLine & { filler?: true };

/** A line as it was seen. Its text finds it again when its number has changed. */
export type LineRef = { side: Side; line: number; quote?: string };

/** Every line of both sides, from the hunks and the text of the new side. */
export function fillIn(hunks: Hunk[], newText: string): Line[] {
  const texts = newText.split("\n");
  if (texts.at(-1) === "") texts.pop();
  const lines: Line[] = [];
  let old = 1;
  let next = 1;
  const fillUpTo = (end: number) => {
    for (; next < end; next++, old++) {
      lines.push({ kind: "context", old, new: next, text: texts[next - 1] ?? "", no_newline: false, filler: true });
    }
  };
  for (const line of hunks.flatMap((hunk) => hunk.lines)) {
    fillUpTo(line.new ?? next + (line.old ?? old) - old);
    lines.push(line);
    if (line.old !== null) old++;
    if (line.new !== null) next++;
  }
  fillUpTo(texts.length + 1);
  return lines;
}

/** The index of the item whose number is nearest; -1 if none has one. */
export function nearest<T>(items: readonly T[], wanted: number, numberOf: (item: T) => number | null | undefined) {
  let best = -1;
  let least = Number.POSITIVE_INFINITY;
  items.forEach((item, at) => {
    const distance = Math.abs((numberOf(item) ?? Number.POSITIVE_INFINITY) - wanted);
    if (distance < least) [best, least] = [at, distance];
  });
  return best;
}

/** The supervisor keeps this many characters of a quote. */
const QUOTED = 500;

export const readsAs = ({ text }: Line, quote = "") =>
  quote.length < QUOTED ? text === quote : text.startsWith(quote);

/** The nearest line that still reads as the quote; with no quote, the line of that number. */
export function locate(lines: Line[], { side, line, quote }: LineRef): Line | undefined {
  if (quote === undefined) return lines.find((each) => each[side] === line);
  return lines[nearest(lines, line, (each) => (readsAs(each, quote) ? each[side] : null))];
}

export function refOf(line: Line): Required<LineRef> {
  const side = line.kind === "removed" ? "old" : "new";
  return { side, line: line[side] ?? 0, quote: [...line.text.slice(0, 2 * QUOTED)].slice(0, QUOTED).join("") };
}

export const refOfFinding = ({ side, line }: Finding): LineRef | undefined =>
  line ? { side: side ?? "new", line } : undefined;
