import type { KeyHint } from "../kit";

export const libraryKeys: KeyHint[] = [
  { keys: "j k", does: "Next, previous" },
  { keys: "enter", does: "Edit or open" },
  { keys: "r", does: "Run it" },
  { keys: "c d", does: "New factory, describe one" },
  { keys: "mod+d", does: "Duplicate" },
  { keys: "i e", does: "Import, export" },
  { keys: "h", does: "Versions" },
  { keys: "1 4", does: "Library to Skills" },
];

export const editorKeys: KeyHint[] = [
  { keys: "arrowup arrowdown /", does: "Select a step, find one" },
  { keys: "1 5", does: "Add a step after it" },
  { keys: "enter r", does: "Edit it, rename it" },
  { keys: "c f l", does: "Connect success, failure, loop" },
  { keys: "b", does: "Add or remove a branch" },
  { keys: "shift+arrowup shift+arrowdown", does: "Move it earlier, later" },
  { keys: "s", does: "Start at it" },
  { keys: "mod+d delete", does: "Duplicate, remove" },
  { keys: "a", does: "Name and roles" },
  { keys: "p", does: "Next problem" },
  { keys: "g o t", does: "Graph, outline, TOML" },
  { keys: "- = 0", does: "Zoom out, in, to fit" },
  { keys: "mod+z mod+shift+z", does: "Undo, redo" },
  { keys: "mod+s", does: "Save" },
];
