import { create } from "zustand";

/** Unsaved settings by workspace. They outlast the screen. */
export const useSettingsEdits = create<Record<string, string | undefined>>(() => ({}));

export const editSettings = (workspace: string, text?: string) => useSettingsEdits.setState({ [workspace]: text });
