import { useState } from "react";
import type { Need } from "../state";

type Cursor = {
  key: string | null;
  index: number /** It was answered here, so its going is expected. */;
  answered: boolean;
};

const START: Cursor = { key: null, index: 0, answered: true };

/**
 * The selection moves on by itself only after an answer given here. If another window takes the selected item
 * away, nothing is selected, so that a key meant for it cannot answer its neighbour.
 */
export function settle(cursor: Cursor, keys: string[]): Cursor {
  if (keys.length === 0) return START;
  const index = keys.indexOf(cursor.key ?? "");
  if (index >= 0) return index === cursor.index ? cursor : { ...cursor, index };
  if (!cursor.answered) return cursor;
  const next = Math.min(cursor.index, keys.length - 1);
  return { key: keys[next] ?? null, index: next, answered: false };
}

export function useSelection<Item extends { key: string }>(needs: Item[]) {
  const [stored, setCursor] = useState(START);
  const cursor = settle(
    stored,
    needs.map(({ key }) => key),
  );
  if (cursor !== stored) setCursor(cursor);
  const selected = needs.find(({ key }) => key === cursor.key);
  const select = (index: number) => setCursor({ key: needs[index]?.key ?? null, index, answered: false });
  return {
    selected,
    select,
    /** The index that is this many steps away; with nothing selected, the one where the selection was. */
    neighbour: (by: number) => Math.min(cursor.index + (selected ? by : 0), needs.length - 1),
    expectAnswer: () => setCursor((now) => ({ ...now, answered: true })),
  };
}

export type Selection = ReturnType<typeof useSelection<Need>>;
