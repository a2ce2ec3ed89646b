import type { Gauge, Operation } from "@contracts";
import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { Button, bytes, costOf, count, ErrorPanel, Facts, Part, useEvery } from "../kit";
import { figure, sum } from "../spend/sums";
import { isActive, type Query, useQuery, useRuntime, useStore } from "../state";
import { useSpend } from "../state/spend";
import { GaugeView } from "./GaugeView";
import { Raise, raiseAhead } from "./Raise";
import { keyOf, nameOf } from "./words";

/** Time and memory change with no new revision. */
const REFRESH_MS = 5000;

export function useGauges({ id, status, revision, archived }: Operation): Query<Gauge[]> {
  const tick = useEvery(status === "running" ? REFRESH_MS : null);
  const open = status !== "landed" && !archived;
  return useQuery("operation.budget", open ? { operation: id } : null, `${revision} ${tick}`);
}

/** Every limit on a run that can still spend. */
export function RunBudget({ operation, budget: { data, error } }: { operation: Operation; budget: Query<Gauge[]> }) {
  const { id, status, usage, instances } = operation;
  const can = useRuntime(instances.at(-1)?.runtime)?.capabilities;
  const [raising, setRaising] = useState<string | null>(null);
  const started = instances.length + operation.children.length > 0;
  const unmeasured = ({ scope, measure, used }: Gauge) =>
    (scope === "run" || scope === "instance" || scope === "step") &&
    used === 0 &&
    started &&
    (measure === "usd"
      ? (usage.cost_usd ?? usage.estimated_usd) === null
      : measure === "tokens" && !can?.reports_tokens);
  const today = useSpend(1).data?.spend;
  const usedOf = (gauge: Gauge) => {
    if (unmeasured(gauge)) return "unknown";
    if (gauge.measure !== "usd") return undefined;
    if (gauge.scope === "run") return started ? costOf(usage) : undefined;
    const rows = today?.filter(({ workspace }) => gauge.scope === "day" || workspace === operation.workspace);
    return gauge.scope === "day" || gauge.scope === "workspace" ? rows && figure("usd", sum(rows)) : undefined;
  };
  // The count of processes is under Usage, and its limit is a safety net that few runs come near.
  const gauges = (data ?? []).filter(({ measure, used, limit }) => measure !== "processes" || used > limit / 2);
  if (gauges.length === 0 && !error) return null;
  return (
    <Part title="Budget">
      <ErrorPanel error={error} />
      {gauges.map((gauge) => (
        <div key={keyOf(gauge)} className="v limit">
          <GaugeView gauge={gauge} used={usedOf(gauge)}>
            {isActive(status) && (
              <Button
                variant="quiet"
                className="link"
                aria-label={`Raise the limit: ${nameOf(gauge)}`}
                needs="decide"
                onClick={() => setRaising(keyOf(gauge))}
              >
                Raise
              </Button>
            )}
          </GaugeView>
          {raising === keyOf(gauge) && (
            <Raise gauge={gauge} send={raiseAhead(id, gauge)} onClose={() => setRaising(null)} />
          )}
        </div>
      ))}
    </Part>
  );
}

/** What a live agent takes of the machine. */
export function Footprint({ operation: { id, instances } }: { operation: Operation }) {
  const live = instances.at(-1)?.ended_at === null;
  const [memory, processes] = useStore(
    useShallow(({ activity }) => [activity.get(id)?.memory_bytes, activity.get(id)?.processes]),
  );
  if (!live) return null;
  // The rows are there before their first figures, so that nothing below them moves.
  const pending = <span className="t3">–</span>;
  return (
    <Facts
      facts={{
        Memory: processes ? <code>{memory ? bytes(memory) : "under 16 MiB"}</code> : pending,
        Processes: processes ? <code>{count(processes)}</code> : pending,
      }}
    />
  );
}
