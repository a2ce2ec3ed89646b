import type { Gauge, Operation } from "@contracts";
import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { Button, bytes, count, ErrorPanel, Facts, Part, useEvery } from "../kit";
import { isActive, useQuery, useRuntime, useStore } from "../state";
import { GaugeView } from "./GaugeView";
import { Raise, raiseAhead } from "./Raise";
import { keyOf, nameOf } from "./words";

/** Time and memory change with no new revision. */
const REFRESH_MS = 5000;

/** Every limit on a run that can still spend. */
export function RunBudget({ operation }: { operation: Operation }) {
  const { id, status, revision, usage, instances } = operation;
  const tick = useEvery(status === "running" ? REFRESH_MS : null);
  const open = status !== "landed" && !operation.archived;
  const { data, error } = useQuery("operation.budget", open ? { operation: id } : null, `${revision} ${tick}`);
  const can = useRuntime(instances.at(-1)?.runtime)?.capabilities;
  const [raising, setRaising] = useState<string | null>(null);
  const unmeasured = ({ scope, measure, used }: Gauge) =>
    (scope === "run" || scope === "instance") &&
    used === 0 &&
    instances.length > 0 &&
    (measure === "usd"
      ? (usage.cost_usd ?? usage.estimated_usd) === null
      : measure === "tokens" && !can?.reports_tokens);
  // The count of processes is under Usage, and its limit is a safety net that few runs come near.
  const gauges = (data ?? []).filter(({ measure, used, limit }) => measure !== "processes" || used > limit / 2);
  if (gauges.length === 0 && !error) return null;
  return (
    <Part title="Budget">
      <ErrorPanel error={error} />
      {gauges.map((gauge) => (
        <div key={keyOf(gauge)} className="v limit">
          <GaugeView gauge={gauge} used={unmeasured(gauge) ? "unknown" : undefined}>
            {isActive(status) && (
              <Button
                variant="quiet"
                icon="up"
                label={`Raise the limit: ${nameOf(gauge)}`}
                needs="decide"
                onClick={() => setRaising(keyOf(gauge))}
              />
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
  if (!live || !processes) return null;
  return (
    <Facts
      facts={{
        Memory: typeof memory === "number" && <code>{memory > 0 ? bytes(memory) : "under 16 MiB"}</code>,
        Processes: <code>{count(processes)}</code>,
      }}
    />
  );
}
