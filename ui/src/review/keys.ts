import type { KeyHint } from "../kit";

export const keys: KeyHint[] = [
  { keys: "j k", does: "Next or previous hunk" },
  { keys: "h l", does: "Previous or next file" },
  { keys: "arrowdown arrowup", does: "Next or previous line" },
  { keys: "f", does: "Next finding" },
  { keys: "c", does: "Comment on the line" },
  { keys: "shift+c", does: "Comment on the line it replaces" },
  { keys: "v", does: "Mark viewed and go on" },
  { keys: "o", does: "Fold or unfold the file" },
  { keys: "s", does: "Since my last look" },
  { keys: "u", does: "Unified or split" },
  { keys: "n", does: "Send back" },
  { keys: "mod+l", does: "Approve and land" },
];
