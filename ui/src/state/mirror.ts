// What the supervisor has told this window. It decides nothing.

import type {
  Activity,
  Improvement,
  Operation,
  Profile,
  Review,
  Settings,
  Status,
  Team,
  Terminal,
  Update,
  Workspace,
} from "@contracts";

export type Mirror = {
  workspaces: Workspace[];
  profiles: Profile[];
  teams: Team[];
  operations: ReadonlyMap<string, Operation>;
  activity: ReadonlyMap<string, Activity>;
  /** Only those that changed while this window watched; `review.get` has the rest. */
  reviews: ReadonlyMap<string, Review>;
  /** Likewise; `improvement.list` has the rest. */
  improvements: ReadonlyMap<string, Improvement>;
  terminals: Terminal[];
  /** These are not mirrored. A screen that lists them asks again when their count of changes rises. */
  changes: { schedule: number; webhook: number; equipment: number; memory: number; installation: number };
  /** Null until the first snapshot. */
  settings: Settings | null;
};

export const EMPTY: Mirror = {
  workspaces: [],
  profiles: [],
  teams: [],
  operations: new Map(),
  activity: new Map(),
  reviews: new Map(),
  improvements: new Map(),
  terminals: [],
  changes: { schedule: 0, webhook: 0, equipment: 0, memory: 0, installation: 0 },
  settings: null,
};

/** Older ended runs are read from the supervisor when asked for. */
export const ENDED_KEPT = 100;

export const hasEnded = (status: Status) => ["landed", "completed", "failed", "cancelled"].includes(status);

export const isMoving = (status: Status) => ["queued", "running", "verifying", "landing"].includes(status);

export const isActive = (status: Status) => isMoving(status) || status === "blocked" || status === "paused";

/** Whether nothing more is expected of it or of a person. */
export const isSettled = ({ status, archived, purpose }: Operation) =>
  hasEnded(status) || (!!purpose && status === "review") || (!!archived && !isActive(status) && status !== "proposed");

export function receive(mirror: Mirror, update: Update): Mirror {
  switch (update.kind) {
    case "snapshot":
      return {
        workspaces: update.workspaces,
        // Screens offer the first that is ready. An agent CLI's key readies the built-in agent too, so that comes last.
        profiles: update.profiles.toSorted((a, b) => Number(a.name === "builtin") - Number(b.name === "builtin")),
        teams: update.teams,
        operations: new Map(update.operations.map((operation) => [operation.id, operation])),
        activity: withActivity(new Map(), update.activity),
        reviews: new Map(),
        improvements: new Map(),
        terminals: update.terminals,
        changes: {
          schedule: mirror.changes.schedule + 1,
          webhook: mirror.changes.webhook + 1,
          equipment: mirror.changes.equipment + 1,
          memory: mirror.changes.memory + 1,
          installation: mirror.changes.installation + 1,
        },
        settings: update.settings,
      };
    case "changed":
      return update.records.reduce(write, mirror);
    case "activity":
      return { ...mirror, activity: withActivity(new Map(mirror.activity), update.activity) };
    case "terminals":
      return { ...mirror, terminals: update.terminals };
    case "settings":
      return { ...mirror, settings: update.settings };
    default:
      return mirror; // A newer supervisor may send more kinds.
  }
}

function withActivity(known: Map<string, Activity>, fresh: Activity[]) {
  for (const activity of fresh) known.set(activity.operation, activity);
  return known;
}

type Written = Extract<Update, { kind: "changed" }>["records"][number];

function write(mirror: Mirror, { kind, record }: Written): Mirror {
  switch (kind) {
    case "workspace":
      return { ...mirror, workspaces: upsert(mirror.workspaces, record, "id") };
    case "workspace_removed":
      return forget(
        { ...mirror, workspaces: mirror.workspaces.filter(({ id }) => id !== record) },
        [...mirror.operations.values()].filter(({ workspace }) => workspace === record),
      );
    case "profile":
      return { ...mirror, profiles: upsert(mirror.profiles, record, "name") };
    case "profile_removed":
      return { ...mirror, profiles: mirror.profiles.filter(({ name }) => name !== record) };
    case "team":
      return { ...mirror, teams: upsert(mirror.teams, record, "name") };
    case "team_removed":
      return { ...mirror, teams: mirror.teams.filter(({ name }) => name !== record) };
    case "equipment":
      return { ...mirror, changes: { ...mirror.changes, equipment: mirror.changes.equipment + 1 } };
    case "installation":
      return { ...mirror, changes: { ...mirror.changes, installation: mirror.changes.installation + 1 } };
    case "schedule":
    case "schedule_removed":
      return { ...mirror, changes: { ...mirror.changes, schedule: mirror.changes.schedule + 1 } };
    case "webhook":
    case "webhook_removed":
      return { ...mirror, changes: { ...mirror.changes, webhook: mirror.changes.webhook + 1 } };
    case "memory":
    case "models":
      return { ...mirror, changes: { ...mirror.changes, memory: mirror.changes.memory + 1 } };
    case "operation": {
      // A landing moves a branch, which can make pages stale.
      const changes =
        record.status === "landed" ? { ...mirror.changes, memory: mirror.changes.memory + 1 } : mirror.changes;
      const next = { ...mirror, changes, operations: new Map(mirror.operations).set(record.id, record) };
      if (!isSettled(record)) return next;
      const ended = [...next.operations.values()].filter(isSettled);
      // The one that just changed may be old, and on screen.
      const changedAt = ({ id, status_at }: Operation) => (id === record.id ? Number.MAX_SAFE_INTEGER : status_at);
      return forget(next, ended.sort((a, b) => changedAt(b) - changedAt(a)).slice(ENDED_KEPT));
    }
    case "improvement":
      return { ...mirror, improvements: new Map(mirror.improvements).set(record.id, record) };
    case "review":
      return { ...mirror, reviews: new Map(mirror.reviews).set(record.operation, record) };
    default:
      return mirror;
  }
}

function upsert<T>(list: T[], item: T, key: keyof T): T[] {
  const at = list.findIndex((other) => other[key] === item[key]);
  return at < 0 ? [...list, item] : list.with(at, item);
}

function forget(mirror: Mirror, gone: Operation[]): Mirror {
  if (gone.length === 0) return mirror;
  const ids = new Set(gone.map(({ id }) => id));
  const without = <T>(map: ReadonlyMap<string, T>) => new Map([...map].filter(([id]) => !ids.has(id)));
  return {
    ...mirror,
    operations: without(mirror.operations),
    activity: without(mirror.activity),
    reviews: without(mirror.reviews),
  };
}
