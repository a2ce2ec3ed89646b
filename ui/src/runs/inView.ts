import { type RefObject, useCallback, useEffect, useState } from "react";

/** The `--row` token. */
export const ROW_PX = 30;
/** Enough beyond each edge that Tab, J and K always find a next row. */
const SPARE = 4;
/** A list no longer than this is drawn whole. */
const SHORT = 16;

/** Which of a list's rows, all of one height, to draw: those near the visible part of the `.scroll` around it. */
export function useRowsInView(list: RefObject<HTMLElement | null>, count: number): [number, number] {
  const [first, setFirst] = useState(0);
  const [end, setEnd] = useState(SHORT);
  const measure = useCallback(() => {
    const view = list.current?.closest(".scroll")?.getBoundingClientRect();
    if (!list.current || !view) return;
    const { top } = list.current.getBoundingClientRect();
    setFirst(Math.max(0, Math.floor((view.top - top) / ROW_PX) - SPARE));
    setEnd(Math.max(SHORT, Math.ceil((view.bottom - top) / ROW_PX) + SPARE));
  }, [list]);
  const long = count > SHORT;
  useEffect(() => {
    const scroller = list.current?.closest(".scroll");
    if (!long || !scroller) return;
    // What is above the list can grow or shrink, and move it with no scrolling.
    const sizes = new ResizeObserver(measure);
    for (const element of [scroller, ...scroller.children]) sizes.observe(element);
    scroller.addEventListener("scroll", measure);
    return () => {
      sizes.disconnect();
      scroller.removeEventListener("scroll", measure);
    };
  }, [list, long, measure]);
  return long ? [first, end] : [0, count];
}
