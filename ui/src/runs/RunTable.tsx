import type { Child, Operation } from "@contracts";
import { memo, useRef } from "react";
import { Lines, lookOf, Segments, State, useKeys } from "../kit";
import {
  agentOf,
  isActive,
  isUndecided,
  openRun,
  PURPOSES,
  showEverywhere,
  useScope,
  useStore,
  useWorkspace,
  useWorkspaceName,
  visitOf,
} from "../state";
import { ChildRow } from "./ChildRow";
import { Elapsed, Spend, useStat } from "./facts";
import { ROW_PX, useRowsInView } from "./inView";
import { Outcome } from "./Outcome";
import "./runs.css";

type Props = {
  label: string;
  runs: Operation[];
  /** Whether J and K move through it. */
  keyed?: boolean;
  /** Which branches and sub-tasks are listed beneath their run: all, or those that it has in hand. */
  beneath?: "all" | "current";
};

const inHand = (run: Operation) =>
  run.children.filter(({ status, operation }) => isActive(status) || visitOf(run)?.branches.includes(operation));

export function RunTable({ label, runs, keyed = false, beneath }: Props) {
  const rows = runs.flatMap((run): (Operation | Child)[] => [
    run,
    ...(beneath === "all" ? run.children : beneath ? inHand(run) : []),
  ]);
  const body = useRef<HTMLTableSectionElement>(null);
  const [first, end] = useRowsInView(body, rows.length);
  const move = (by: number) => {
    const links = [...(body.current?.querySelectorAll("button") ?? [])];
    const at = links.findIndex((link) => link.matches(":focus"));
    const next = links[Math.max(0, at + by)];
    next?.focus({ preventScroll: true });
    next?.closest("tr")?.scrollIntoView({ block: "nearest" });
  };
  useKeys({ j: () => move(1), k: () => move(-1) }, keyed);
  return (
    <table className="runs" aria-label={label} aria-rowcount={rows.length + 1}>
      <thead>
        <tr>
          <th>State</th>
          <th>Objective</th>
          <th className="agent">Agent</th>
          <th className="now">Now</th>
          <th className="right">Lines</th>
          <th className="right spend">Spend</th>
          <th className="right">Time</th>
        </tr>
      </thead>
      <tbody ref={body} style={{ height: rows.length * ROW_PX, paddingTop: Math.min(first, rows.length) * ROW_PX }}>
        {rows
          .slice(first, end)
          .map((row, at) =>
            "id" in row ? (
              <Row key={row.id} run={row} number={first + at + 2} />
            ) : (
              <ChildRow key={row.operation} child={row} number={first + at + 2} />
            ),
          )}
      </tbody>
    </table>
  );
}

// The cells that change by the moment follow the store themselves, so a row redraws only when its record does.
const Row = memo(({ run, number }: { run: Operation; number: number }) => {
  const workspace = useWorkspaceName(run.workspace);
  const everywhere = useScope() === null;
  return (
    <tr aria-rowindex={number}>
      <td>
        <State look={lookOf(run)} />
      </td>
      <td className="h">
        <button type="button" className="cut" title={run.title} onClick={() => openRun(run)}>
          {run.title}
        </button>
        {run.stack && <span className="tag">Stacked</span>}
        {run.competing && <span className="tag">Entrant</span>}
        {run.purpose && <span className="tag">{PURPOSES[run.purpose]}</span>}
        {run.clashes.length > 0 && <span className="tag attention">Would conflict</span>}
        {everywhere && workspace && <span className="cut t3 where">{workspace}</span>}
      </td>
      <td className="cut t2 agent" title={visitOf(run)?.profile ?? undefined}>
        {isUndecided(run) ? `Best of ${run.entrants.length}` : agentOf(run)}
      </td>
      <td className="cut t2 now">
        <Outcome operation={run} />
      </td>
      <td className="right">
        <LinesChanged run={run} />
      </td>
      <td className="right spend">
        <Spend operation={run} />
      </td>
      <td className="right t2">
        <Elapsed operation={run} />
      </td>
    </tr>
  );
});

function LinesChanged({ run }: { run: Operation }) {
  const stat = useStat(run);
  return stat && stat.added + stat.removed > 0 ? <Lines stat={stat} /> : <span className="t3">–</span>;
}

export function ScopeSwitch() {
  const workspace = useWorkspace();
  const several = useStore(({ workspaces }) => workspaces.length > 1);
  const scope = useScope();
  if (!several || !workspace) return null;
  return (
    <Segments
      className="end"
      label="Show runs of"
      value={scope ? "one" : "all"}
      options={[
        ["one", workspace.name],
        ["all", "All workspaces"],
      ]}
      onChange={(value) => showEverywhere(value === "all")}
    />
  );
}
