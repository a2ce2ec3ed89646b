// One line of code, cut where its colour or its word-level change begins and ends.

import { diffArrays } from "diff";
import type { Token } from "../kit";

export type Range = [start: number, end: number];
export type Span = { start: number; text: string; kind: Token["kind"]; changed: boolean };

const WORD = /[\p{L}\p{N}\p{M}_]+|\s+|./gsu;
const LONGEST_COMPARED = 2000;
const MOST_EDITS = 60;
/** Lines with less in common were rewritten, and marking nearly every word says nothing. */
const LEAST_SHARED = 0.4;

/** What each of two lines has that the other has not. */
export function changedWords(before: string, after: string): { old: Range[]; new: Range[] } {
  const none = { old: [], new: [] };
  if (Math.max(before.length, after.length) > LONGEST_COMPARED) return none;
  const parts = diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], { maxEditLength: MOST_EDITS });
  const ranges: { old: Range[]; new: Range[] } = { old: [], new: [] };
  const at = { old: 0, new: 0 };
  let shared = 0;
  for (const { value, added, removed } of parts ?? []) {
    const text = value.join("");
    if (!added && !removed) {
      shared += text.trim().length;
      at.old += text.length;
      at.new += text.length;
      continue;
    }
    const side = added ? "new" : "old";
    const last = ranges[side].at(-1);
    // Two changed words with only a space between them read as one change.
    if (last && (added ? after : before).slice(last[1], at[side]) === " ") last[1] = at[side] + text.length;
    else ranges[side].push([at[side], at[side] + text.length]);
    at[side] += text.length;
  }
  return shared >= LEAST_SHARED * Math.min(before.trim().length, after.trim().length) ? ranges : none;
}

/** Tokens lend only their lengths and kinds: what is drawn always comes from `text`. */
export function spansOf(text: string, tokens: Token[] | undefined, changes: Range[]): Span[] {
  const kinds: { end: number; kind: Token["kind"] }[] = [];
  for (const token of tokens ?? []) {
    const last = kinds.at(-1);
    if (last && last.kind === token.kind) last.end += token.text.length;
    else kinds.push({ end: (last?.end ?? 0) + token.text.length, kind: token.kind });
  }
  const cuts = [...new Set([text.length, ...kinds.map(({ end }) => end), ...changes.flat()])]
    .filter((cut) => cut > 0 && cut <= text.length)
    .sort((a, b) => a - b);
  return cuts.map((end, at) => {
    const start = cuts[at - 1] ?? 0;
    return {
      start,
      text: text.slice(start, end),
      kind: kinds.find((run) => run.end > start)?.kind,
      changed: changes.some(([from, to]) => from <= start && start < to),
    };
  });
}
