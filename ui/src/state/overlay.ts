import { create } from "zustand";

export type Overlay = "palette" | "shortcuts" | "switcher" | "add" | "machines";

/** The dialog that is open, if any. */
export const useOverlay = create<{ overlay: Overlay | null }>(() => ({ overlay: null }));

export const showOverlay = (overlay: Overlay | null) => useOverlay.setState({ overlay });

export const closeOverlay = () => showOverlay(null);
