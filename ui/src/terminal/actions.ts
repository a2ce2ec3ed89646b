// The dock's state, which is remembered between launches, and what can be done to it.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import { call, openWindow } from "../host";
import { isUndecided, report, useNavigation, useStore } from "../state";
import { perMachine } from "../state/machine";
import { arrange, type Direction, holds, separate, split, successor, type Tab } from "./layout";

type Dock = { open: boolean; height: number; tabs: Tab[]; active: string | null };

export const useDock = create(
  persist<Dock>(() => ({ open: false, height: 240, tabs: [], active: null }), { name: perMachine("dock") }),
);

/** Asks the pane of one terminal, now or as soon as it is there, to take the keyboard or to open its search. */
export const useRequest = create<{ terminal: string | null; to: "focus" | "search" }>(() => ({
  terminal: null,
  to: "focus",
}));

/** The pane corrects this as soon as it has measured itself. */
const FIRST_SIZE = { cols: 100, rows: 12 };

let focusedBefore: Element | null = null;

export const currentTabs = () =>
  arrange(
    useDock.getState().tabs,
    useStore.getState().terminals.map(({ id }) => id),
  );

export function showTerminal(terminal: string) {
  if (!document.activeElement?.closest(".dock")) focusedBefore = document.activeElement;
  useDock.setState({ open: true, active: terminal });
  useRequest.setState({ terminal, to: "focus" });
}

function hideDock() {
  const inside = document.activeElement?.closest(".dock");
  useDock.setState({ open: false });
  if (!inside) return;
  // Going back into another terminal would leave the keyboard no way out.
  const back = focusedBefore?.isConnected && !focusedBefore.closest(".xterm") && focusedBefore !== document.body;
  const target = back ? focusedBefore : document.querySelector("main");
  if (target instanceof HTMLElement) target.focus();
}

/** A shell in a run's worktree, or else in the workspace's own checkout. A failure is reported, not thrown. */
export async function openShell(
  workspace: string,
  operation?: string | null,
  next?: { to: string; direction: Direction },
) {
  try {
    const { id } = await call("terminal.open", { workspace, operation, ...FIRST_SIZE });
    useDock.setState({ tabs: next ? split(currentTabs(), next.to, id, next.direction) : separate(currentTabs(), id) });
    showTerminal(id);
  } catch (thrown) {
    report(thrown);
  }
}

/** In the worktree of the run on screen, if there is one. */
export function openShellHere() {
  const { route, workspace: chosen } = useNavigation.getState();
  const { operations, workspaces } = useStore.getState();
  const run = "operation" in route ? operations.get(route.operation) : undefined;
  const workspace = run?.workspace ?? (workspaces.find(({ id }) => id === chosen) ?? workspaces[0])?.id;
  if (workspace) void openShell(workspace, run && (run.status === "landed" || isUndecided(run)) ? null : run?.id);
}

/** Opening an empty dock starts a shell. */
export function toggleDock() {
  const { open, active } = useDock.getState();
  const tabs = currentTabs();
  const terminal = tabs.some((tab) => holds(tab, active)) ? active : tabs[0]?.panes[0]?.terminal;
  if (!terminal) openShellHere();
  else if (open) hideDock();
  else showTerminal(terminal);
}

export async function closeTerminal(terminal: string) {
  const next = successor(currentTabs(), terminal);
  if (next) showTerminal(next);
  else hideDock();
  await call("terminal.close", { terminal }).catch(report);
}

/** Its tab stays, since closing the window does not end it; but the dock stops showing it. */
export async function tearOff(terminal: string) {
  const next = successor(currentTabs(), terminal);
  useDock.setState({ tabs: separate(currentTabs(), terminal), active: next ?? terminal });
  if (!next) hideDock();
  await openWindow({ kind: "terminal", terminal }).catch(report);
}
