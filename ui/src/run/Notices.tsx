import type { Operation, Purpose } from "@contracts";
import { type ReactNode, useState } from "react";
import { Raise, raiseAhead } from "../budget/Raise";
import { keyOf, usedOf } from "../budget/words";
import { wayOf } from "../flow/Report";
import { showInRun, useRunView } from "../flow/view";
import { call } from "../host";
import { Button, bytes, ErrorPanel, Icon, type IconName, moment, plural, Select, Since, Visible, Words } from "../kit";
import { canHandOver, canStartNow, prioritiesWith, startNow } from "../runs/actions";
import { Waiting } from "../runs/Waiting";
import { type Action, go, isActive, nearingOf, useStore } from "../state";
import { rewind, undoOf } from "./Checkpoints";

type Props = { operation: Operation; action: Action };

const WHY: Record<Purpose, string> = {
  branch: "A branch of another run. Its work goes into that run’s worktree, and lands only with it.",
  subtask: "A sub-task of another run. Its work goes into that run’s worktree, and lands only with it.",
  errand: "An errand: Reeve reads what it writes. Nothing of it is checked or lands.",
  rehearsal: "A rehearsal: it is checked only to compare two ways of working, and never lands.",
};

/** What holds for a run right now, each with what can be done about it. */
export function Notices({ operation, action }: Props) {
  const { id, status, waiting, priority, silent_since, archived, recovered, warnings } = operation;
  const [raising, setRaising] = useState<string | null>(null);
  const last = operation.changes[0]?.checkpoints.at(-1);
  const { entrant_of, competing, purpose, parent, flow } = operation;
  const { steps } = useRunView(id);
  const main = useStore(({ view }) => view.kind === "main");
  const undo = undoOf(operation);
  return (
    <>
      {isActive(status) && warnings.map((warning) => <Notice key={warning} says={<Words text={warning} />} />)}
      {purpose && (
        <Notice icon="branch" says={WHY[purpose]}>
          {main && parent && (
            <Button keys="b" onClick={() => go({ screen: "run", operation: parent })}>
              Back to its run
            </Button>
          )}
        </Notice>
      )}
      {flow?.outcome === "success" && !purpose && !steps && (
        <Notice icon="passed" says={`The factory has finished: ${wayOf(flow)}.`}>
          <Button keys="o" onClick={() => showInRun(id, { steps: true, pick: "report" })}>
            Report
          </Button>
        </Notice>
      )}
      {entrant_of && (
        <Notice
          icon="agent"
          says={
            competing
              ? "An entrant of a best-of-N run. It lands only if it is chosen."
              : "An entrant of a best-of-N run that was not chosen."
          }
        >
          {main && <Button onClick={() => go({ screen: "run", operation: entrant_of })}>Compare</Button>}
        </Notice>
      )}
      {recovered && !archived && (
        <Notice
          icon="interrupted"
          says={<Words text={[`Recovered at ${moment(recovered.at)}.`, ...recovered.found].join(" ")} />}
        />
      )}
      {status === "queued" && waiting && (
        <Notice icon="queued" says={<Waiting wait={waiting} />}>
          <span className="t3">Priority</span>
          <Select
            label="Priority"
            value={String(priority)}
            options={prioritiesWith(priority)}
            onChange={(level) => action.run(() => call("operation.schedule", { operation: id, priority: +level }))}
          />
          {canStartNow(operation) && (
            <Button keys="s" needs="control" disabled={action.busy} onClick={() => action.run(() => startNow(id))}>
              Start now
            </Button>
          )}
          {waiting.kind === "account" && canHandOver(operation) && (
            <Button
              variant="primary"
              icon="handoff"
              hint="h"
              needs="control"
              onClick={() => showInRun(id, { asking: "hand" })}
            >
              Hand to another agent
            </Button>
          )}
        </Notice>
      )}
      {status === "running" && silent_since !== null && (
        <Notice
          says={
            <>
              No sign of work for <Since at={silent_since} />. It may be thinking, or stuck: you can interrupt it.
            </>
          }
        />
      )}
      {nearingOf(operation).map((gauge) =>
        raising === keyOf(gauge) ? (
          <Raise key={keyOf(gauge)} gauge={gauge} send={raiseAhead(id, gauge)} onClose={() => setRaising(null)} />
        ) : (
          <Notice
            key={keyOf(gauge)}
            says={`It had used ${usedOf(gauge)} at the warning, and will be stopped at the limit.`}
          >
            <Button needs="decide" onClick={() => setRaising(keyOf(gauge))}>
              Raise the limit
            </Button>
          </Notice>
        ),
      )}
      {last && last.left_out.length > 0 && status !== "landed" && (
        <Notice
          says={<Visible text={`Too large for a checkpoint, so they would not land: ${last.left_out.join(", ")}`} />}
        />
      )}
      {undo !== null && (
        <Notice
          icon="loop"
          says={`Its files were rewound to ${last?.rewound_to ? `checkpoint ${last.rewound_to}` : "the start"}.`}
        >
          <Button keys="u" needs="control" disabled={action.busy} onClick={() => action.run(() => rewind(id, undo))}>
            Undo rewind
          </Button>
        </Notice>
      )}
      {archived && (
        <Notice
          icon="archive"
          says={
            <>
              Archived at {moment(archived.at)}. Its checkpoints are kept
              {archived.saved_files > 0 &&
                `, with ${plural(archived.saved_files, "file")} (${bytes(archived.saved_bytes)})`}
              .
              {archived.dropped.length > 0 && (
                <Visible text={` Dropped, to be made again: ${archived.dropped.join(", ")}`} />
              )}
            </>
          }
        />
      )}
      {operation.chore_failure?.message !== action.error?.message && <ErrorPanel error={operation.chore_failure} />}
    </>
  );
}

function Notice({ icon = "flag", says, children }: { icon?: IconName; says: ReactNode; children?: ReactNode }) {
  return (
    <div className="run-notice h sm">
      <Icon name={icon} tone={icon === "flag" || icon === "interrupted" ? "attention" : "t3"} />
      <p className="grow prose t2" role="status">
        {says}
      </p>
      {children}
    </div>
  );
}
