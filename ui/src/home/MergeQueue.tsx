import type { Operation } from "@contracts";
import { Lines, Since, Visible } from "../kit";
import { TimeLeft } from "../runs/CheckProgress";
import { openRun, useRuns, useScope, useWorkspaceName } from "../state";

const laneOf = ({ workspace, target }: Operation) => `${workspace} ${target}`;

/** The changes that are landing, by target, in the order that they asked. */
export function MergeQueue() {
  const landing = useRuns(useScope(), ({ status, upstream }) => status === "landing" && !upstream).toSorted(
    (a, b) => a.status_at - b.status_at,
  );
  if (landing.length === 0) return null;
  return (
    <section aria-label="Merge queue">
      <div className="heading h">
        <h2>Merge queue</h2>
        <span className="t3">{landing.length}</span>
      </div>
      <div className="v">
        {landing
          .filter((run, at) => landing.findIndex((other) => laneOf(other) === laneOf(run)) === at)
          .map((first) => (
            <Lane key={laneOf(first)} first={first} runs={landing.filter((run) => laneOf(run) === laneOf(first))} />
          ))}
      </div>
    </section>
  );
}

function Lane({ first, runs }: { first: Operation; runs: Operation[] }) {
  const workspace = useWorkspaceName(first.workspace);
  return (
    <div className="lane card sm">
      <h3 className="cut t2">
        Onto{" "}
        <code>
          <Visible text={first.target} />
        </code>
        {workspace && ` in ${workspace}`}
      </h3>
      <ol>
        {runs.map((run, at) => (
          <li key={run.id}>
            <code className="t3">{at + 1}</code>
            <button type="button" className="cut" onClick={() => openRun(run)}>
              {run.title}
            </button>
            <span className="cut t2">
              <Progress run={run} first={at === 0} />
            </span>
            <span className="right">{run.changes[0] && <Lines stat={run.changes[0].stat} />}</span>
            <code className="right t2">
              <Since at={run.status_at} />
            </code>
          </li>
        ))}
      </ol>
    </div>
  );
}

function Progress({ run, first }: { run: Operation; first: boolean }) {
  const checks = run.changes[0]?.checks ?? [];
  const at = checks.findIndex(({ status }) => status === "running");
  const check = checks[at];
  if (!check) return first ? "Merging" : "In line";
  return (
    <>
      Checking{" "}
      <code>
        <Visible text={check.name} />
      </code>
      {checks.length > 1 && `, ${at + 1} of ${checks.length}`}
      {check.started_at && ", "}
      <TimeLeft check={check} />
    </>
  );
}
