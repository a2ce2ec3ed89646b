/** `typing` names the field of the last change. More of it within a pause is the same step of undo. */
export type History<T> = { past: T[]; present: T; future: T[]; typing?: { into: string; at: number } };

export const UNDO_KEPT = 200;
const PAUSE_MS = 1500;

export const begin = <T>(present: T): History<T> => ({ past: [], present, future: [] });

export function record<T>(history: History<T>, present: T, typing?: History<T>["typing"]): History<T> {
  const last = history.typing;
  const goesOn = typing && last?.into === typing.into && typing.at - last.at < PAUSE_MS;
  return {
    past: goesOn ? history.past : [...history.past, history.present].slice(-UNDO_KEPT),
    present,
    future: [],
    typing,
  };
}

export function undo<T>(history: History<T>): History<T> {
  const present = history.past.at(-1);
  if (present === undefined) return history;
  return { past: history.past.slice(0, -1), present, future: [history.present, ...history.future] };
}

export function redo<T>(history: History<T>): History<T> {
  const [present, ...future] = history.future;
  return present === undefined ? history : { past: [...history.past, history.present], present, future };
}
