import { useState } from "react";
import { useFactories } from "../crew/CrewSelect";
import { openInRun } from "../flow/view";
import { newRun } from "../home/Composer";
import { openInEditor, openWindow, quit } from "../host";
import { confirmLink, DOCK_CHORD, type IconName, lookOf, shortId } from "../kit";
import { type Entry, Group, Menu, matching } from "../kit/Menu";
import { LIBRARY_ENTRIES } from "../library/pages";
import { edit } from "../library/routes";
import { useMachineEntries } from "../machines/hosts";
import { MEMORY_ENTRIES } from "../memory/places";
import { canSync, sendable, sendBack, sync } from "../pull/actions";
import {
  archive,
  canArchive,
  canHandOver,
  canLearnFrom,
  canPause,
  canResume,
  canRetryStep,
  canStartNow,
  pause,
  restore,
  resume,
  startNow,
} from "../runs/actions";
import { changeSettings, THEMES } from "../settings/change";
import type { SettingsPage } from "../settings/pages";
import {
  chooseWorkspace,
  go,
  hasWon,
  isUndecided,
  openRun,
  pullOf,
  showOverlay,
  useNavigation,
  useQuery,
  useStore,
  useWorkspace,
} from "../state";
import { startDemo } from "../workspace/AddWorkspace";
import { DESTINATIONS } from "./destinations";

const RUNS_SHOWN = 12;
const RECENT_SHOWN = 5;

const settings = (label: string, page?: SettingsPage): Entry => ({
  label,
  icon: "settings",
  note: "Settings",
  act: () => go({ screen: "settings", page }),
});

/** Offered only to a search, so that the palette opens short. */
const SOUGHT: Entry[] = [
  settings("Providers and API keys", "providers"),
  settings("Local models", "models"),
  settings("MCP servers", "mcp"),
  settings("Budgets and limits", "budgets"),
  settings("Prices of models", "prices"),
  settings("Scheduler: agents at once", "scheduler"),
  settings("Disk use, storage and clean up", "disk"),
  settings("Secrets and keys", "secrets"),
  settings("Webhooks: Slack, Discord and others", "webhooks"),
  settings("Gateway: HTTP API and tokens", "gateway"),
  settings("Updates and version", "updates"),
  settings("Diagnostics for a bug report", "diagnostics"),
  { label: "Teams", icon: "agent", note: "Agents", act: () => go({ screen: "agents", page: "teams" }) },
  settings("Trust the workspace"),
  ...LIBRARY_ENTRIES,
  ...MEMORY_ENTRIES,
  { label: "Verify the journal", icon: "buoy", note: "Recovery", act: () => go({ screen: "recovery" }) },
  { label: "Accounts and quota", icon: "chart", note: "Spend", act: () => go({ screen: "spend" }) },
];

export function Palette() {
  const [search, setSearch] = useState("");
  const workspace = useWorkspace();
  const route = useNavigation((navigation) => navigation.route);
  // The latest runs are mirrored already, so opening it waits for nothing and is drawn once.
  const [recent] = useState(() =>
    [...useStore.getState().operations.values()]
      .filter((run) => !hasWon(run) && !run.parent)
      .sort((a, b) => b.created_at - a.created_at)
      .slice(0, RECENT_SHOWN),
  );
  const wanted = search.trim();
  const searched = useQuery("operation.list", wanted ? { search: wanted, limit: RUNS_SHOWN } : null).latest;
  const found = wanted ? (searched ?? []) : recent;
  const terminals = () => import("../terminal");
  const commands: Entry[] = [
    { label: "New run", icon: "plus", chord: "mod+n", act: newRun },
    ...DESTINATIONS.map(({ screen, ...rest }) => ({
      ...rest,
      label: `Go to ${rest.label}`,
      act: () => go({ screen }),
    })),
    { label: "New window", icon: "window", act: () => openWindow({ kind: "main" }) },
    { label: "Show all keys", icon: "search", chord: "?", act: () => showOverlay("shortcuts") },
    { label: "Quit", icon: "close", note: "Agents keep working", chord: "mod+q", act: quit },
  ];
  if (workspace) {
    commands.push(
      {
        label: "Open a shell",
        icon: "terminal",
        note: workspace.name,
        act: async () => (await terminals()).openShell(workspace.id),
      },
      {
        label: "Show or hide the terminal dock",
        icon: "terminal",
        chord: DOCK_CHORD,
        act: async () => (await terminals()).toggleDock(),
      },
    );
  }
  const factories = useFactories(wanted ? workspace?.id : undefined) ?? [];
  const teams = useStore((state) => state.teams);
  const crews = Object.entries({ factory: factories, team: teams }).flatMap(([kind, all]) =>
    all.map(
      ({ name }): Entry => ({
        label: `New run with the ${name} ${kind}`,
        icon: "plus",
        act: () => newRun(`${kind}:${name}`),
      }),
    ),
  );
  const edits = factories.map(
    ({ name, source }): Entry => ({
      label: `Edit the ${name} factory`,
      icon: "factory",
      act: () => edit({ name, source }),
    }),
  );
  const themes = THEMES.map(
    ([theme, words]): Entry => ({ label: `Theme: ${words}`, icon: "settings", act: () => changeSettings({ theme }) }),
  );
  const runs = found.map(
    (run): Entry => ({
      ...lookOf(run),
      label: run.title,
      note: `${lookOf(run).word} ${shortId(run.id)}`,
      act: () => openRun(run),
    }),
  );
  return (
    <Menu label="Jump or command" search={search} onSearch={setSearch}>
      <Group
        heading="This run"
        entries={matching("operation" in route ? aboutRun(route.screen, route.operation) : [], search)}
      />
      <Group
        heading="Commands"
        entries={matching(wanted ? [...commands, ...SOUGHT, ...crews, ...edits] : commands, search)}
      />
      <Group heading="Runs" entries={runs} />
      <Group heading="Workspaces" entries={matching(useWorkspaceEntries(), search)} />
      <Group heading="Machines" entries={matching(useMachineEntries(!!wanted), search)} />
      <Group heading="Appearance" entries={wanted ? matching(themes, search) : []} />
    </Menu>
  );
}

function aboutRun(screen: "run" | "review", operation: string): Entry[] {
  const other = screen === "run" ? "review" : "run";
  const run = useStore.getState().operations.get(operation);
  const pull = run && pullOf(run);
  const feedback = run?.status === "proposed" ? sendable(run) : [];
  const offers: [unknown, string, IconName, (operation: string) => unknown][] = [
    [run && canPause(run), "Pause", "paused", pause],
    [run && canResume(run), "Resume", "running", resume],
    [run && canStartNow(run), "Start now", "running", startNow],
    [run && canSync(run), "Sync with its target and pull request", "branch", sync],
    [pull, `Open pull request #${pull?.number} on GitHub`, "window", () => pull && confirmLink(pull.url)],
    [feedback.length, "Send failures and comments to the agent", "comment", (id) => sendBack(id, feedback)],
    [run && canArchive(run), "Archive", "archive", archive],
    [run?.archived, "Restore", "archive", restore],
    [run && canHandOver(run), "Hand to another agent", "handoff", (id) => openInRun(id, { asking: "hand" })],
    [run?.flow, "Show the steps", "runs", (id) => openInRun(id, { steps: true })],
    [
      run && canRetryStep(run),
      "Retry the last step",
      "loop",
      (id) => openInRun(id, { steps: true, pick: { visit: (run?.flow?.visits.length ?? 1) - 1 }, asking: "retry" }),
    ],
    [
      run?.flow?.outcome === "success",
      "Show the report",
      "diff",
      (id) => openInRun(id, { steps: true, pick: "report" }),
    ],
    [run?.verdict, "Show the receipt", "diff", (id) => openInRun(id, { asking: "receipt" })],
    [run && canLearnFrom(run), "Propose an improvement", "factory", (id) => openInRun(id, { asking: "propose" })],
    [run && canLearnFrom(run), "Label this run", "flag", (id) => openInRun(id, { asking: "label" })],
    [run?.parent, "Back to its run", "branch", () => run?.parent && go({ screen: "run", operation: run.parent })],
  ];
  const inWorktree: Entry[] = [
    {
      label: screen === "run" ? "View diff" : "View transcript",
      icon: "diff",
      act: () => go({ screen: other, operation }),
    },
    { label: "Open in editor", icon: "folder", act: () => openInEditor(operation) },
  ];
  return [
    ...(run && isUndecided(run) ? [] : inWorktree),
    { label: "Open in a new window", icon: "window", act: () => openWindow({ kind: screen, operation }) },
    ...offers.flatMap(([offered, label, icon, act]) => (offered ? { label, icon, act: () => act(operation) } : [])),
  ];
}

export function Switcher() {
  const [search, setSearch] = useState("");
  return (
    <Menu label="Switch workspace" search={search} onSearch={setSearch}>
      <Group heading="Workspaces" entries={matching(useWorkspaceEntries(), search)} />
    </Menu>
  );
}

function useWorkspaceEntries(): Entry[] {
  const workspaces = useStore((state) => state.workspaces);
  const current = useWorkspace();
  const entries = workspaces.map(
    ({ id, name, path }): Entry => ({
      label: name,
      note: path,
      icon: id === current?.id ? "tick" : "folder",
      act: () => chooseWorkspace(id),
    }),
  );
  entries.push(
    { label: "Add a workspace", icon: "plus", act: () => showOverlay("add") },
    { label: "Try the demo", icon: "runs", act: startDemo },
  );
  if (current)
    entries.push({
      label: `Configure or remove ${current.name}`,
      icon: "settings",
      act: () => go({ screen: "settings" }),
    });
  return entries;
}
