import type { Operation } from "@contracts";
import { create } from "zustand";
import type { LibraryPage } from "../library/pages";
import type { Subject } from "../library/unsaved";
import type { Home, MemoryTab } from "../memory/places";
import type { SettingsPage } from "../settings/pages";
import { perMachine } from "./machine";

export type Route =
  | { screen: "home" | "runs" | "reviews" | "schedules" | "spend" | "recovery" }
  | { screen: "agents"; page?: "teams" }
  | { screen: "factories"; page?: LibraryPage }
  | ({ screen: "factory" } & Subject)
  | { screen: "lineage"; name: string }
  | { screen: "memory"; page?: MemoryTab }
  | { screen: "page"; home: Home; name: string | null }
  | { screen: "improvement"; improvement: string }
  | { screen: "settings"; page?: SettingsPage }
  | { screen: "run" | "review"; operation: string };

type Navigation = {
  route: Route;
  history: Route[];
  /** The one that new runs start in. Null, or one since removed, means the first. */
  workspace: string | null;
  /** Whether lists show the runs of every workspace. */
  everywhere: boolean;
};

const HISTORY_KEPT = 50;

export const useNavigation = create<Navigation>(() => ({
  route: { screen: "home" },
  history: [],
  workspace: localStorage.getItem(perMachine("workspace")),
  everywhere: localStorage.getItem(perMachine("everywhere")) === "true",
}));

export function go(route: Route) {
  const { route: from, history } = useNavigation.getState();
  if (JSON.stringify(from) === JSON.stringify(route)) return;
  useNavigation.setState({ route, history: [...history, from].slice(-HISTORY_KEPT) });
}

/** Goes there in place of the present screen, to which Esc will not return. */
export const replace = (route: Route) => useNavigation.setState({ route });

export function back() {
  const { history } = useNavigation.getState();
  const route = history.at(-1);
  if (route) useNavigation.setState({ route, history: history.slice(0, -1) });
}

export function chooseWorkspace(workspace: string) {
  localStorage.setItem(perMachine("workspace"), workspace);
  useNavigation.setState({ workspace });
}

export function showEverywhere(everywhere: boolean) {
  localStorage.setItem(perMachine("everywhere"), String(everywhere));
  useNavigation.setState({ everywhere });
}

/** Opens a run where it wants attention: at its review, if it waits for one or has a pull request. */
export const openRun = ({ id, status, archived, purpose }: Operation) =>
  go({
    screen: (status === "review" && !archived && !purpose) || status === "proposed" ? "review" : "run",
    operation: id,
  });
