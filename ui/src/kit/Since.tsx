import { create } from "zustand";
import { useStore } from "../state";
import { age } from "./format";

const useClock = create(() => ({ now: Date.now() }));

// One clock for the window. It stops with the supervisor, since the state on screen has stopped too.
setInterval(() => useStore.getState().link.kind === "live" && useClock.setState({ now: Date.now() }), 1000);

/** The time since a moment. It redraws only when its text changes. */
export function Since({ at }: { at: number }) {
  return useClock(({ now }) => age(now - at));
}

/** The time, rounded down so that it changes only this often; with null, never. */
export const useEvery = (ms: number | null) => useClock(({ now }) => (ms ? now - (now % ms) : 0));
