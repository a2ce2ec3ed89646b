import { useState } from "react";
import { useKeys } from "../kit";

/** Which of a list is being edited, with J and K to move. Choosing null begins a new one. */
export function useRoster<T extends { name: string }>(all: T[]) {
  const [chosen, choose] = useState<string | null | undefined>();
  const current = chosen === null ? undefined : (all.find(({ name }) => name === chosen) ?? all[0]);
  const move = (by: number) => {
    const next = all[(current ? all.indexOf(current) : -1) + by];
    if (next) choose(next.name);
  };
  useKeys({ j: () => move(1), k: () => move(-1) });
  return { current, choose, adding: chosen === null };
}
