import { onKeys, useKeys } from "../kit";
import { announce, report } from "../state";
import { refOf } from "./lines";
import { jump, openDraft, type PlaceStore } from "./place";
import { type Layout, lineOf, type Row, type Spot, spotOf } from "./rows";
import type { List } from "./useAnchor";
import type { ReviewState } from "./useReview";

export const HEADER_HEIGHT = 34;

export function commentOn(place: PlaceStore, { path, at }: Spot) {
  if (at) openDraft(place, { id: crypto.randomUUID(), path, quote: "", ...at, text: "" });
}

/** The keys that move through the diff and act on the row `here`. The result is the list's key handler. */
export function useDiffKeys(review: ReviewState, { rows }: Layout, list: List, here: number) {
  const { place, viewed, files } = review;
  const row = rows[here];
  const after = (wanted: (row: Row) => unknown) => rows.findIndex((each, at) => at > here && wanted(each));
  const before = (wanted: (row: Row) => unknown) => rows.findLastIndex((each, at) => at < here && wanted(each));
  const go = (index: number) => rows[index] && jump(place, spotOf(rows[index]));

  /** Moves the cursor, and the view no further than it must. */
  const step = (index: number) => {
    const [to, item, scroller] = [rows[index], list.measurementsCache[index], list.scrollElement];
    if (!to || !item || !scroller) return;
    const top = Math.min(item.start - HEADER_HEIGHT, Math.max(scroller.scrollTop, item.end - scroller.clientHeight));
    jump(place, spotOf(to), top - item.start);
  };
  const isStep = (each: Row) => each.kind === "line" || each.kind === "file";
  const isOtherFile = (each: Row) => each.kind === "file" && each.file !== row?.file;

  const comment = (side: "old" | "new") => {
    const target = row?.kind === "line" ? row : rows[after((each) => each.file === row?.file && each.stop)];
    const line = target?.kind === "line" && ((side === "old" && target.old) || lineOf(target));
    if (!target || !line) return announce("Move to a line to comment on it");
    commentOn(place, { path: target.file.path, at: refOf(line) });
  };

  const toggleViewed = () => {
    if (!row || !files.has(row.file.path)) return;
    const on = !viewed.has(row.file.path);
    const unviewed = (each: Row) => isOtherFile(each) && !viewed.has(each.file.path);
    const next = on && (rows[after(unviewed)] ?? rows.find(unviewed));
    review.mark(row.file, on).catch(report);
    jump(place, { path: (next || row).file.path });
  };

  useKeys({
    j: () => go(after((each) => each.stop)),
    k: () => go(before((each) => each.stop)),
    l: () => go(after(isOtherFile)),
    h: () => go(before(isOtherFile)),

    c: () => comment("new"),
    "shift+c": () => comment("old"),
    v: toggleViewed,
    o: () => row && review.fold(row.file, !review.isFolded(row.file)),
  });
  // Elsewhere the arrows scroll what has the keyboard, or move in a comment.
  const arrows = onKeys({ arrowdown: () => step(after(isStep)), arrowup: () => step(before(isStep)) });
  return (event: React.KeyboardEvent) => event.target instanceof HTMLTextAreaElement || arrows(event);
}
