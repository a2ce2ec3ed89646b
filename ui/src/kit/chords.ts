// A chord is written "mod+shift+enter": modifiers in that order, then the key in lower case. `mod` is ⌘ or Ctrl.

export const MAC = /Mac/.test(globalThis.navigator?.platform ?? "");

/** The one chord that a focused terminal gives up. Ctrl+J is a newline there. */
export const DOCK_CHORD = MAC ? "mod+j" : "mod+shift+j";

/** A line of the shortcut sheet. `keys` holds one or more chords, with spaces between. */
export type KeyHint = { keys: string; does: string };

type Press = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

export function chordOf(press: Press): string | null {
  if (press.altKey || (MAC ? press.ctrlKey : press.metaKey)) return null;
  const key = press.key === " " ? "space" : press.key.toLowerCase();
  // Whether a symbol such as "?" needs Shift depends on the keyboard.
  const symbol = key.length === 1 && key === key.toUpperCase();
  return `${press.ctrlKey || press.metaKey ? "mod+" : ""}${press.shiftKey && !symbol ? "shift+" : ""}${key}`;
}

const SYMBOLS: Record<string, string> = {
  mod: MAC ? "⌘" : "Ctrl ",
  shift: "⇧",
  enter: "↵",
  escape: "Esc",
  space: "Space",
  tab: "Tab",
  pageup: "PgUp",
  pagedown: "PgDn",
  arrowup: "↑",
  arrowdown: "↓",
  arrowleft: "←",
  arrowright: "→",
};

export const chordLabel = (chord: string) =>
  chord
    .split("+")
    .map((part) => SYMBOLS[part] ?? part.charAt(0).toUpperCase() + part.slice(1))
    .join("");

export const ariaChord = (chord: string) => chord.replace("mod", MAC ? "Meta" : "Control");
