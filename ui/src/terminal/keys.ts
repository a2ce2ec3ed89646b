import { type KeyHint, MAC } from "../kit/chords";

const chord = (key: string) => (MAC ? `mod+${key}` : `mod+shift+${key}`);

export const CHORDS = { copy: chord("c"), paste: chord("v"), search: chord("f") };

export const keys: KeyHint[] = [
  { keys: CHORDS.copy, does: "Copy the selection" },
  { keys: CHORDS.paste, does: "Paste" },
  { keys: CHORDS.search, does: "Search the terminal" },
  { keys: "shift+pageup shift+pagedown", does: "Scroll back and forward" },
];
