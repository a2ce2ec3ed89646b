import type { Operation } from "@contracts";
import { create } from "zustand";
import { call } from "../host";
import { useDismissed, useRuns, useStore } from "../state";

const isCutOff = ({ recovered, archived, parent }: Operation) => !!recovered && !archived && !parent;

/** The runs that a crash cut off and that nobody has dealt with. None has ended, so all are mirrored. */
export const useCutOff = () => useRuns(null, isCutOff);

const useNotes = create<{ notes: string[] }>(() => ({ notes: [] }));

// Notes are made when a supervisor starts, so once for each connection is enough.
useStore.subscribe(({ link, view }, before) => {
  if (link.kind !== "live" || before.link.kind === "live" || view.kind !== "main") return;
  // The Recovery Center asks for itself, and shows a failure.
  call("recovery.get", {}).then(
    ({ notes }) => useNotes.setState({ notes }),
    () => {},
  );
});

/** The notes of this start, unless these very ones were put away, and the key that does so. */
export function useUnreadNotes() {
  const { notes } = useNotes();
  const key = `notes:${notes.join().replace(/\s/g, "").slice(0, 400)}`;
  return { key, notes: useDismissed(({ dismissed }) => dismissed.includes(key)) ? [] : notes };
}
