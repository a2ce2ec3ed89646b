export { openShell, showTerminal, toggleDock } from "./actions";
export { Dock } from "./Dock";
export { keys } from "./keys";
export { TerminalPane, TerminalWindow } from "./TerminalPane";
