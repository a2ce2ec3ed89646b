// Lays linked pages out in columns, by their distance from the best-linked page of their group. A link then joins
// one column to itself or to the next, so none passes behind a page.

import type { MemoryEdge } from "@contracts";

export type Cell = { column: number; row: number };

/** Places up to `most` pages. One with no link gets no place. */
export function layOut(links: MemoryEdge[], most: number): Map<string, Cell> {
  const near = new Map<string, Set<string>>();
  const join = (one: string, other: string) => near.set(one, (near.get(one) ?? new Set<string>()).add(other));
  for (const { from, to } of links.filter(({ from, to }) => from !== to)) {
    join(from, to);
    join(to, from);
  }
  const degree = (name: string) => near.get(name)?.size ?? 0;
  const best = (names: Iterable<string>) => [...names].sort((a, b) => degree(b) - degree(a) || a.localeCompare(b));
  const cells = new Map<string, Cell>();
  let top = 0;
  for (const root of best(near.keys())) {
    // For each column, its first free row.
    const free: number[] = [];
    const queue = [{ name: root, column: 0, beside: top }];
    for (const { name, column, beside } of queue) {
      if (cells.has(name) || cells.size >= most) continue;
      const row = Math.max(beside, free[column] ?? top);
      cells.set(name, { column, row });
      free[column] = row + 1;
      for (const next of best(near.get(name) ?? [])) queue.push({ name: next, column: column + 1, beside: row });
    }
    top = Math.max(top, ...free);
  }
  return cells;
}
