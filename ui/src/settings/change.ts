import type { Settings } from "@contracts";
import { call } from "../host";
import { useStore } from "../state";

export const THEMES = [
  ["system", "System"],
  ["dark", "Dark"],
  ["light", "Light"],
  ["high_contrast", "High contrast"],
] as const;

let sent: Promise<Settings | null> | null = null;

/** The command replaces all settings, so a change made while another is on its way builds on that one's reply. */
export async function changeSettings(change: Partial<Settings>) {
  const saving = (sent ?? Promise.resolve(null)).then((last) => {
    const settings = last ?? useStore.getState().settings;
    return settings && call("settings.set", { settings: { ...settings, ...change } });
  });
  const mine = saving.catch(() => null);
  sent = mine;
  await saving.finally(() => {
    if (sent === mine) sent = null;
  });
}
