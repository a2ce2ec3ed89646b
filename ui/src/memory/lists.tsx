import type { MemoryStatus } from "@contracts";
import { type ReactNode, useState } from "react";
import { Button, count, ErrorPanel } from "../kit";
import type { Query } from "../state";
import type { Home } from "./places";

export type TabProps = { home: Home; status: MemoryStatus | undefined };

/** Why a query has no answer, if it has failed. */
export function Unread({ query: { error, reload } }: { query: Query<unknown> }) {
  return (
    <ErrorPanel error={error}>
      <Button onClick={reload}>Try again</Button>
    </ErrorPanel>
  );
}

type Props<T> = { label: string; items: T[]; atOnce?: number; className?: string; children: (item: T) => ReactNode };

/** A list that may be long, of which more is drawn on request. */
export function Some<T>({ label, items, atOnce = 100, className, children }: Props<T>) {
  const [shown, show] = useState(atOnce);
  if (items.length === 0) return null;
  return (
    <>
      <ul className={className ?? "memory-rows"} aria-label={label}>
        {items.slice(0, shown).map(children)}
      </ul>
      {items.length > shown && (
        <Button variant="quiet" className="memory-more" onClick={() => show(shown * 3)}>
          Show more: {count(items.length - shown)} left
        </Button>
      )}
    </>
  );
}
