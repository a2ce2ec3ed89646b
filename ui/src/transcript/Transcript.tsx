import type { Operation } from "@contracts";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { Button, ErrorBoundary, ErrorPanel } from "../kit";
import { speakerAt, useLive } from "../state";
import type { Row } from "./fold";
import { RowView } from "./RowView";
import { createReader } from "./reader";
import "./transcript.css";

const END_PX = 32;
const EDGE_PX = 40;

export function Transcript({ operation }: { operation: Operation }) {
  const [reader] = useState(() => createReader(operation.id));
  const { rows, loaded, earlier, later, pinned, error } = useStore(reader.store);
  const live = useLive();
  useEffect(() => (live ? reader.open() : undefined), [reader, live]);

  // Which rows a person has unfolded is kept here, since a row that scrolls away is unmounted.
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const toggle = useCallback(
    (key: string) => {
      reader.pin(false);
      setToggled((keys) => new Set(keys.has(key) ? [...keys].filter((other) => other !== key) : [...keys, key]));
    },
    [reader],
  );

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((at: number) => rows[at]?.key ?? at, [rows]),
    estimateSize: (at) => estimate(rows[at]),
    anchorTo: "end",
    overscan: 3,
    paddingStart: earlier ? EDGE_PX : 4,
    paddingEnd: later ? EDGE_PX : 12,
    useFlushSync: false,
  });

  // The list remembers the size of every row that it has ever measured.
  useEffect(() => {
    if (list.itemSizeCache.size < rows.length + 1000) return;
    const kept = new Set<unknown>(rows.map(({ key }) => key));
    for (const key of list.itemSizeCache.keys()) if (!kept.has(key)) list.itemSizeCache.delete(key);
  }, [list, rows]);

  const lastTop = useRef(0);
  const keepToEnd = useCallback(() => {
    const element = scroller.current;
    if (!element) return;
    if (reader.store.getState().pinned) element.scrollTop = element.scrollHeight;
    else if (element.scrollHeight <= element.clientHeight && !reader.store.getState().earlier) reader.pin(true);
    lastTop.current = element.scrollTop;
  }, [reader]);
  useLayoutEffect(keepToEnd);
  useEffect(() => {
    const observer = new ResizeObserver(keepToEnd);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, [keepToEnd]);

  return (
    <div className="transcript">
      {error && (
        <div className="padded">
          <ErrorPanel error={error} safe="The run itself is not affected.">
            <Button onClick={reader.readLatest}>Try again</Button>
          </ErrorPanel>
        </div>
      )}
      <div
        ref={scroller}
        className="scroll"
        role="log"
        aria-label="Transcript"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
        tabIndex={0}
        onScroll={({ currentTarget: element }) => {
          if (isAtEnd(element)) reader.pin(!later && (pinned || element.scrollTop > lastTop.current));
          else if (element.scrollTop < lastTop.current) reader.pin(false);
          lastTop.current = element.scrollTop;
        }}
        onWheel={({ deltaY, currentTarget }) => deltaY < 0 && currentTarget.scrollTop > 0 && reader.pin(false)}
      >
        <div className="rows" style={{ height: list.getTotalSize() }}>
          {earlier && (
            <Button className="edge top" onClick={reader.readEarlier}>
              Show earlier
            </Button>
          )}
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index];
            return (
              row && (
                <div key={row.key} ref={list.measureElement} data-index={index} style={{ top: start }}>
                  <ErrorBoundary name="This entry">
                    <RowView row={row} agent={speakerAt(operation, row.item.at)} toggled={toggled} toggle={toggle} />
                  </ErrorBoundary>
                </div>
              )
            );
          })}
          {later && (
            <Button className="edge bottom" onClick={reader.readLater}>
              Show later
            </Button>
          )}
        </div>
        {!loaded && !live && <p className="padded t3">The transcript can be read once the supervisor is back.</p>}
        {loaded && rows.length === 0 && <p className="padded t3">Nothing has been said yet.</p>}
      </div>
      {!pinned && (
        <Button className="latest" icon="down" keys="g" onClick={later ? reader.readLatest : () => reader.pin(true)}>
          Jump to latest
        </Button>
      )}
    </div>
  );
}

const isAtEnd = (element: Element) => element.scrollHeight - element.scrollTop - element.clientHeight < END_PX;

function estimate(row: Row | undefined) {
  if (row?.item.kind === "handoff") return 140;
  const text = row && row.item.kind !== "thinking" && "text" in row.item ? row.item.text : "";
  return 24 + Math.floor(text.length / (row?.item.kind === "output" ? 40 : 100)) * 20;
}
