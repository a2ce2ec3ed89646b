// Outcomes that have no panel to appear in, such as those of the palette's commands.

import type { ApiError } from "@contracts";
import { create } from "zustand";
import { toApiError } from "../host";

export const useNotices = create<{ text: string; error: ApiError | null }>(() => ({ text: "", error: null }));

const SHOWN_MS = 6000;
let timer: ReturnType<typeof setTimeout> | undefined;

/** A calm line in the status bar, which screen readers announce. */
export function announce(text: string) {
  clearTimeout(timer);
  useNotices.setState({ text });
  timer = setTimeout(() => useNotices.setState({ text: "" }), SHOWN_MS);
}

/** An error that stays until it is dismissed. */
export function report(thrown: unknown) {
  useNotices.setState({ error: toApiError(thrown) });
}
