import type { ApiError, Diagnosis, RuntimeInfo } from "@contracts";
import { useEffect } from "react";
import { create } from "zustand";
import { call, toApiError } from "../host";
import { useLive, useStore } from "./store";

type Known = { diagnosis: Diagnosis | null; error: ApiError | null; looking: boolean };

/** The programs that it starts would compete with the window for the processor. */
const AFTER_FIRST_PAINT_MS = 300;

const useKnown = create<Known>(() => ({ diagnosis: null, error: null, looking: false }));

let lookedFor = "";

/** It starts every agent's CLI, so a window asks once and shares the answer. */
export async function diagnose() {
  if (useKnown.getState().looking) return;
  useKnown.setState({ looking: true });
  try {
    useKnown.setState({ diagnosis: await call("doctor", {}), error: null, looking: false });
  } catch (thrown) {
    useKnown.setState({ error: toApiError(thrown), looking: false });
  }
}

export function useDiagnosis(): Known {
  const live = useLive();
  useEffect(() => {
    if (!live) return;
    const timer = setTimeout(() => useKnown.getState().diagnosis || diagnose(), AFTER_FIRST_PAINT_MS);
    return () => clearTimeout(timer);
  }, [live]);
  // A runtime that is added while the window is open brings a profile with it.
  const known = useKnown(({ diagnosis }) => diagnosis?.runtimes);
  const unknown = useStore(({ profiles }) =>
    profiles.flatMap(({ runtime }) => (known?.every(({ name }) => name !== runtime) ? [runtime] : [])).join(),
  );
  useEffect(() => {
    if (!unknown || unknown === lookedFor) return;
    lookedFor = unknown;
    void diagnose();
  }, [unknown]);
  return useKnown();
}

export function useRuntime(name: string | undefined): RuntimeInfo | undefined {
  return useDiagnosis().diagnosis?.runtimes.find((runtime) => runtime.name === name);
}
