import type { Virtualizer } from "@tanstack/react-virtual";
import { useLayoutEffect, useRef } from "react";
import type { PlaceStore } from "./place";
import { findRow, type Layout, type Spot, spotOf } from "./rows";

export type List = Virtualizer<HTMLElement, HTMLElement>;

/**
 * Holds the view on its line while the rows around it come, go and change height.
 * Only a person's scrolling moves the anchor, so a line that is away for a moment (its file is being read again,
 * or is hidden in this mode) is returned to. The result is the list's scroll handler.
 */
export function useAnchor(place: PlaceStore, layout: Layout, list: List): () => void {
  const jumps = place(({ jumps }) => jumps);
  const found = useRef<{ layout: Layout; spot: Spot; index: number; exact: boolean }>(null);
  const held = useRef({ wanted: 0, reached: 0, jumps });
  const startOf = (index: number) => list.measurementsCache[index]?.start ?? 0;

  useLayoutEffect(() => {
    const { anchor } = place.getState();
    const scroller = list.scrollElement;
    if (!anchor || !scroller) return;
    if (found.current?.layout !== layout || found.current.spot !== anchor.spot) {
      found.current = { layout, spot: anchor.spot, ...findRow(layout, anchor.spot) };
    }
    const wanted = Math.max(0, startOf(found.current.index) + (found.current.exact ? anchor.offset : 0));
    const last = held.current;
    // Setting it needlessly would stop a smooth scroll.
    if (last.jumps === jumps && Math.abs(wanted - last.wanted) < 1 && Math.abs(wanted - last.reached) < 1) return;
    scroller.scrollTop = wanted;
    held.current = { wanted, reached: scroller.scrollTop, jumps };
  });

  return () => {
    const { scrollTop: top = 0, scrollHeight = 0, clientHeight = 0 } = list.scrollElement ?? {};
    // Going up and yet being at the end is the browser's doing, when the view has grown.
    if (top < held.current.reached && top + clientHeight > scrollHeight - 1) held.current.reached = top;
    if (Math.abs(top - held.current.reached) < 1) return;
    held.current = { wanted: top, reached: top, jumps };
    const first = list.getVirtualItemForOffset(top)?.index ?? 0;
    const index = layout.rows.findLastIndex(({ kind }, at) => at <= first && (kind === "line" || kind === "file"));
    const row = layout.rows[index];
    if (!row) return;
    found.current = { layout, spot: spotOf(row), index, exact: true };
    place.setState({ anchor: { spot: found.current.spot, offset: top - startOf(index) } });
  };
}
