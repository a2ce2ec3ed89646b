import type { ChangedFile } from "@contracts";
import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { useLive } from "../state";
import { CodeRow } from "./CodeRow";
import { Body, Facts, FileHeader, Gap } from "./FileRows";
import { forgetContents, paint, retry, useContents, type Want, want } from "./load";
import { CommentNote, FindingNote } from "./Notes";
import { findRow, layOut, type Row } from "./rows";
import { useAnchor } from "./useAnchor";
import { HEADER_HEIGHT, useDiffKeys } from "./useDiffKeys";
import type { ReviewState } from "./useReview";
import "./diff.css";

const LINE_HEIGHT = 20;
/** Text comes first; the rest waits until the view has stood still this long. */
const SETTLE_MS = 80;

function estimate(row: Row | undefined): number {
  switch (row?.kind) {
    case "file":
      return HEADER_HEIGHT;
    case "gap":
    case "facts":
      return 26;
    case "finding":
    case "comment":
      return 72;
    case "body":
      return row.content.kind === "loading" ? LINE_HEIGHT * Math.min(60, 6 + row.file.added + row.file.removed) : 52;
    default:
      return LINE_HEIGHT;
  }
}

type Props = { review: ReviewState; files: ChangedFile[]; onFile: (path: string | undefined) => void };

export function DiffList({ review, files, onFile }: Props) {
  const { place, isFolded, findings } = review;
  const { contents, painted } = useContents();
  const mode = place(({ mode }) => mode);
  const revealed = place(({ revealed }) => revealed);
  const drafts = place(({ drafts }) => drafts);
  const cursor = place(({ cursor }) => cursor);
  const comments = useMemo(
    () => [...new Map([...review.comments, ...drafts].map((comment) => [comment.id, comment])).values()],
    [review.comments, drafts],
  );
  const layout = useMemo(
    () => layOut({ files, contents, mode, isFolded, revealed: new Map(revealed), findings, comments }),
    [files, contents, mode, isFolded, revealed, findings, comments],
  );
  const { rows } = layout;
  const headerOf = useCallback(
    (index: number) => layout.files.get(layout.rows[index]?.file.path ?? "")?.start ?? 0,
    [layout],
  );

  // An open editor stays mounted, or scrolling would take the keyboard from it.
  const editors = useMemo(
    () =>
      drafts
        .map(({ id }) => rows.findIndex((row) => row.kind === "comment" && row.comment.id === id))
        .filter((at) => at >= 0),
    [rows, drafts],
  );
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer<HTMLElement, HTMLElement>({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => estimate(rows[index]),
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    rangeExtractor: useCallback(
      (range: Range) =>
        [...new Set([headerOf(range.startIndex), ...editors, ...defaultRangeExtractor(range)])].sort((a, b) => a - b),
      [headerOf, editors],
    ),
    overscan: 8,
  });
  list.shouldAdjustScrollPositionOnItemSizeChange = () => false;
  const height = list.getTotalSize();
  const items = list.getVirtualItems();
  const onScroll = useAnchor(place, layout, list);

  const { startIndex: first = 0, endIndex: last = 0 } = list.range ?? {};
  const cursorAt = useMemo(() => (cursor ? findRow(layout, cursor).index : -1), [layout, cursor]);
  // Once the cursor is scrolled out of sight, keys act on what is in sight.
  const here = cursorAt >= first && cursorAt <= last ? cursorAt : first;
  const current = rows[here]?.file.path;
  useEffect(() => onFile(current), [onFile, current]);
  const onKeyDown = useDiffKeys(review, layout, list, here);
  useLoading(review, files, rows, first, last);
  const jumps = place(({ jumps }) => jumps);
  useEffect(() => {
    // A diff can appear at any time, and must not take the keyboard from a field or a terminal.
    if (!document.activeElement?.matches("input, textarea, [role=switch]"))
      scroller.current?.focus({ preventScroll: true });
  }, [jumps]);

  const [selecting, setSelecting] = useState<string>();
  const stuck = headerOf(first);
  return (
    <section
      ref={scroller}
      className="scroll review-diff"
      aria-label="Diff"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and has keys of its own
      tabIndex={0}
      data-selecting={selecting}
      onScrollCapture={onScroll}
      onKeyDown={onKeyDown}
      onPointerDown={({ target }) =>
        setSelecting((target as Element).closest<HTMLElement>("[data-side]")?.dataset.side)
      }
    >
      <div style={{ height }}>
        {items.map(({ index, key, start }) => {
          const row = rows[index];
          return (
            row && (
              <div
                key={key}
                ref={list.measureElement}
                data-index={index}
                className={index === stuck ? "stuck" : undefined}
                style={{ top: index === stuck ? 0 : start }}
              >
                {row.kind === "line" ? (
                  <CodeRow row={row} place={place} current={index === cursorAt} painted={painted} />
                ) : (
                  <OtherRow row={row} review={review} height={estimate(row)} />
                )}
              </div>
            )
          );
        })}
      </div>
    </section>
  );
}

function OtherRow({
  row,
  review,
  height,
}: {
  row: Exclude<Row, { kind: "line" }>;
  review: ReviewState;
  height: number;
}) {
  switch (row.kind) {
    case "file":
      return <FileHeader row={row} review={review} />;
    case "facts":
      return <Facts facts={row.facts} />;
    case "body":
      return <Body row={row} operation={review.operation} height={height} />;
    case "gap":
      return <Gap row={row} place={review.place} />;
    case "finding":
      return <FindingNote finding={row.finding} />;
    case "comment":
      return <CommentNote row={row} review={review} />;
  }
}

/** Reads and highlights what is in view, what comes next, and the files whose comments must find their lines. */
function useLoading(
  { operation: { id }, comments }: ReviewState,
  files: ChangedFile[],
  rows: Row[],
  first: number,
  last: number,
) {
  const live = useLive();
  useEffect(() => forgetContents, []);
  useEffect(() => void (live && retry()), [live]);
  useEffect(() => {
    const open = (some: Row[]) => [...new Set(some.flatMap((row) => (row.kind === "file" ? [] : row.file)))];
    const inView = rows.slice(first, last + 2);
    const hunks = (file: ChangedFile): Want => ({ file, whole: false });
    want(id, open(inView).map(hunks));
    const timer = setTimeout(() => {
      const commented = files.filter((file) => comments.some(({ path }) => path === file.path));
      const whole = [...open(inView), ...commented].map((file) => ({ file, whole: true }));
      want(id, [
        ...whole,
        ...open([...rows.slice(last, last + 8), ...rows.slice(Math.max(0, first - 4), first)]).map(hunks),
      ]);
      for (const row of rows.slice(Math.max(0, first - 8), last + 9)) {
        if (row.kind !== "line") continue;
        if (row.new?.new) paint(row.text, row.file.path, "new", row.new.new);
        if (row.old?.kind === "removed" && row.old.old) paint(row.text, row.file.path, "old", row.old.old);
      }
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [id, comments, files, rows, first, last]);
}
