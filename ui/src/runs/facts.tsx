// Small measured facts about a run, shared by lists and inspectors.

import type { CheckRun, DiffStat, Operation } from "@contracts";
import { useMemo, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import {
  age,
  CHECK,
  costOf,
  count,
  duration,
  ErrorPanel,
  Icon,
  Lines,
  plainOutput,
  plural,
  Scroll,
  Since,
  textFromBase64,
  visible,
  Words,
} from "../kit";
import { isMoving, useQuery, useStore } from "../state";
import { CheckProgress } from "./CheckProgress";

/** Of the live worktree while the agent works, else of the last checkpoint. */
export function useStat({ id, status, changes }: Operation): DiffStat | undefined {
  const working = status === "running" || status === "blocked" || status === "paused";
  return useStore(useShallow(({ activity }) => (working && activity.get(id)?.stat) || changes[0]?.stat));
}

export function Changes({ operation }: { operation: Operation }) {
  const stat = useStat(operation);
  return stat?.files ? (
    <>
      {plural(stat.files, "file")} <Lines stat={stat} />
    </>
  ) : (
    <span className="t3">None</span>
  );
}

export function Spend({ operation: { usage, instances, entrants, children } }: { operation: Operation }) {
  if (instances.length + entrants.length + children.length === 0) return <span className="t3">not started</span>;
  const says = costOf(usage);
  if (says === "unknown") return <code className="unknown">{says}</code>;
  if (instances.length > 0 && instances.every(({ subscription }) => subscription))
    return (
      <code className="t3" title="Covered by a subscription. This is what it would have cost.">
        ({says})
      </code>
    );
  return <code>{says}</code>;
}

/** The clock stops when the run does. */
export function Elapsed({ operation: { status, created_at, status_at } }: { operation: Operation }) {
  return (
    <code>{isMoving(status) || status === "blocked" ? <Since at={created_at} /> : age(status_at - created_at)}</code>
  );
}

/** Commands that Reeve ran. One that has ended opens to its output. */
export function Checks({ checks, opensFailure }: { checks: CheckRun[]; opensFailure?: boolean }) {
  const [chosen, setOpen] = useState<number | null>();
  const open = chosen === undefined && opensFailure ? checks.findIndex(({ status }) => status === "failed") : chosen;
  return (
    <ul>
      {checks.map((check, at) => {
        const { name, run, status, log, duration_ms, hint } = check;
        return (
          <li key={at}>
            <button
              type="button"
              className="check-line h"
              title={run}
              disabled={!log}
              aria-expanded={log ? open === at : undefined}
              onClick={() => setOpen(open === at ? null : at)}
            >
              <Icon name={CHECK[status].icon} tone={CHECK[status].tone} />
              <code className="cut">{name}</code>
              <span className="cut t2">{CHECK[status].word}</span>
              {duration_ms !== null && <code className="end xs t3">{duration(duration_ms)}</code>}
            </button>
            <CheckProgress check={check} />
            <CheckHint hint={hint} />
            {open === at && log && <Log artifact={log} />}
          </li>
        );
      })}
    </ul>
  );
}

/** What to grant, when a check looks as if the sandbox made it fail. */
export function CheckHint({ hint }: Pick<CheckRun, "hint">) {
  return (
    hint && (
      <p className="check-hint prose sm t2">
        <Words text={visible(hint)} />
      </p>
    )
  );
}

const LOG_TAIL = 20_000;

function Log({ artifact }: { artifact: string }) {
  const { data, error } = useQuery("artifact.get", { artifact });
  const text = useMemo(() => data && textFromBase64(data.data), [data]);
  if (text === undefined)
    return <ErrorPanel error={error} safe="The check’s result stands; only its output is missing." />;
  return (
    <Scroll className="block log-tail">
      {text.length > LOG_TAIL && <p className="xs t3">Only the last {count(LOG_TAIL)} characters are shown.</p>}
      <pre className="prose">{plainOutput(text.slice(-LOG_TAIL)) || "It printed nothing."}</pre>
    </Scroll>
  );
}
