// From the entries of a transcript file to the rows that a person reads.

import type { Entry, TranscriptPage } from "@contracts";

export type Item = Entry & { key: string };
export type Tool = Extract<Item, { kind: "tool" }>;

/** A stretch of the file, folded. Whole chunks come and go, so their offsets are always safe to read from. */
export type Chunk = { start: number; end: number; items: Item[] };

export type Row = {
  key: string;
  item: Item;
  /** Further tool calls of the same kind, folded into this row. */
  more: Tool[];
  /** It follows another row of the agent's, so it has no heading. */
  continues: boolean;
};

const CHUNK_BYTES = 64 * 1024;
/** A program's output is cut into rows of about this size, so that only what is in view is drawn. */
const OUTPUT_CHARS = 1000;
const GROUP_SIZE = 50;

/** Entries that share a kind and an id are one item: text appends to it, and a tool call replaces it. */
function fold(items: Item[], fresh: Item[]): Item[] {
  const folded = [...items];
  const places = new Map(items.map(({ key }, at) => [key, at]));
  for (const item of fresh) {
    const at = places.get(item.key) ?? folded.length;
    const earlier = folded[at];
    places.set(item.key, at);
    folded[at] = earlier ? join(earlier, item) : item;
  }
  return folded;
}

function join(earlier: Item, later: Item): Item {
  if (earlier.kind === "message" && later.kind === "message") {
    return {
      ...earlier,
      text: earlier.text + later.text,
      attachments: later.attachments.length > 0 ? [...earlier.attachments, ...later.attachments] : earlier.attachments,
    };
  }
  return "text" in earlier && "text" in later
    ? { ...earlier, text: earlier.text + later.text }
    : { ...later, at: earlier.at };
}

/** Output keeps its place in time, in pieces that end with a line where they can. */
function keyed({ entries, start }: TranscriptPage, last: Item | undefined): Item[] {
  let open =
    last?.kind === "output"
      ? { key: last.key, id: last.id, size: last.text.length, whole: last.text.endsWith("\n") }
      : null;
  return entries.flatMap((entry, at): Item[] => {
    if (entry.kind !== "output") {
      open = null;
      return [{ ...entry, key: "id" in entry ? `${entry.kind}:${entry.id}` : `${start}:${at}` }];
    }
    return entry.text.split(/(?<=\n)/).map((text, line) => {
      if (open?.id !== entry.id || open.size >= (open.whole ? OUTPUT_CHARS : CHUNK_BYTES)) {
        open = { key: `${start}:${at}:${line}`, id: entry.id, size: 0, whole: true };
      }
      open.size += text.length;
      open.whole = text.endsWith("\n");
      return { ...entry, text, key: open.key };
    });
  });
}

export const chunkOf = (page: TranscriptPage): Chunk => ({
  start: page.start,
  end: page.end,
  items: fold([], keyed(page, undefined)),
});

export function append(chunks: Chunk[], page: TranscriptPage): Chunk[] {
  const last = chunks.at(-1);
  if (!last || last.end - last.start >= CHUNK_BYTES) return [...chunks, chunkOf(page)];
  return chunks.with(-1, { start: last.start, end: page.end, items: fold(last.items, keyed(page, last.items.at(-1))) });
}

export const span = (chunks: Chunk[]) => (chunks.at(-1)?.end ?? 0) - (chunks[0]?.start ?? 0);

/** Drops whole chunks from one end until the rest fits. One always stays. */
export function trim(chunks: Chunk[], bytes: number, from: "start" | "end"): Chunk[] {
  let kept = chunks;
  while (kept.length > 1 && span(kept) > bytes) kept = from === "start" ? kept.slice(1) : kept.slice(0, -1);
  return kept;
}

const isAgents = (item: Item) =>
  item.kind === "message" ? item.from === "agent" : ["thinking", "output", "tool", "answered"].includes(item.kind);

/** Commands and failures each get a row of their own. */
const isRoutine = (item: Item): item is Tool =>
  item.kind === "tool" && item.status !== "failed" && (item.tool === "read" || item.tool === "edit");

export function rowsOf(chunks: Chunk[]): Row[] {
  const rows: Row[] = [];
  for (const item of fold(
    [],
    chunks.flatMap(({ items }) => items),
  )) {
    const last = rows.at(-1);
    if (
      last &&
      isRoutine(last.item) &&
      isRoutine(item) &&
      last.item.tool === item.tool &&
      last.more.length < GROUP_SIZE
    )
      last.more.push(item);
    else rows.push({ key: item.key, item, more: [], continues: !!last && isAgents(last.item) && isAgents(item) });
  }
  return rows;
}
