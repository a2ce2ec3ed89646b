import type { Operation } from "@contracts";
import { memo } from "react";
import { Glyph, Hint, Icon, lookOf } from "../kit";
import { useCutOff } from "../recovery/found";
import {
  go,
  HOST,
  isSettled,
  openRun,
  showOverlay,
  useNavigation,
  useNeeds,
  useRuns,
  useScope,
  useWorkspace,
} from "../state";
import { DESTINATIONS } from "./destinations";

/** The destination that a screen belongs to. */
const UNDER: Record<string, string> = {
  run: "runs",
  review: "reviews",
  factory: "factories",
  lineage: "factories",
  improvement: "factories",
  page: "memory",
};

export function Rail() {
  const workspace = useWorkspace();
  const route = useNavigation((navigation) => navigation.route);
  const live = useRuns(useScope(), (run) => !isSettled(run) && !run.competing && !run.parent);
  const needs = useNeeds();
  const counts = {
    home: needs.length,
    runs: live.length,
    reviews: needs.filter(({ kind }) => kind === "review" || kind === "feedback").length,
    factories: 0,
    agents: 0,
    memory: 0,
    schedules: 0,
    spend: 0,
    recovery: useCutOff().length,
    settings: 0,
  };
  const current = UNDER[route.screen] ?? route.screen;
  const name = workspace?.name ?? "Reeve";
  return (
    <aside className="rail" aria-label="Navigation">
      <button
        type="button"
        className="workspace h"
        title="Switch workspace"
        aria-label={`Switch workspace: ${name}`}
        onClick={() => showOverlay("switcher")}
      >
        <span className="monogram" data-letter={[...name][0]?.toUpperCase()} />
        <span className="cut words">{name}</span>
        <span className="h words">
          <Icon name="updown" tone="t3" small />
        </span>
      </button>
      <button type="button" className="jump h" aria-label="Jump or command" onClick={() => showOverlay("palette")}>
        <Icon name="search" />
        <span className="h grow words">
          Jump or command
          <Hint chord="mod+k" />
        </span>
      </button>
      <nav aria-label="Destinations">
        {DESTINATIONS.map(({ screen, label, icon }) => (
          <button
            key={screen}
            type="button"
            className="place h"
            aria-label={label}
            title={counts[screen] > 0 ? `${label}: ${counts[screen]}` : label}
            aria-current={current === screen ? "page" : undefined}
            onClick={() => go({ screen })}
          >
            <Icon name={icon} />
            <span className="words">{label}</span>
            {counts[screen] > 0 && (
              <span
                className={screen === "home" ? "end tag attention" : "end tally words"}
                data-count={counts[screen]}
              />
            )}
          </button>
        ))}
      </nav>
      {live.length > 0 && <h2 className="words">Live runs</h2>}
      <nav className="live scroll" aria-label="Live runs">
        {live.map((run) => (
          <LiveRun key={run.id} run={run} current={"operation" in route && route.operation === run.id} />
        ))}
      </nav>
      <button
        type="button"
        className={`place machine h ${HOST ? "remote" : ""}`}
        title="Switch machine"
        aria-label={`Switch machine: ${HOST ?? "This machine"}`}
        onClick={() => showOverlay("machines")}
      >
        <Icon name={HOST ? "server" : "screen"} />
        <span className="cut words">{HOST ?? "This machine"}</span>
        <span className="end h words">
          <Icon name="updown" tone="t3" small />
        </span>
      </button>
    </aside>
  );
}

const LiveRun = memo(({ run, current }: { run: Operation; current: boolean }) => (
  <button
    type="button"
    className="place h"
    title={run.title}
    aria-current={current ? "page" : undefined}
    onClick={() => openRun(run)}
  >
    <Glyph look={lookOf(run)} />
    <span className="cut words">{run.title}</span>
  </button>
));
