import type { Operation, Status } from "@contracts";
import { call, openWindow } from "../host";
import { Button } from "../kit";
import { archive, canArchive, canPause, canResume, interrupt, pause, restore, resume } from "../runs/actions";
import { type Action, go, hasFeedback, isActive, isSettled, isUndecided, useStore } from "../state";

export const STOPS = {
  cancel: {
    says: "Cancel this run? Its processes get a moment to exit. The worktree and checkpoints are kept, and you can resume.",
    yes: "Cancel run",
  },
  kill: {
    says: "Kill this run? Its processes end at once, even in the middle of a write. The worktree and checkpoints are kept.",
    yes: "Kill run",
  },
  archive: {
    says: "Archive this run? Its processes end and its worktree is removed. What exists only there is saved, and you can restore it.",
    yes: "Archive run",
  },
};

export type Stop = keyof typeof STOPS;

export const stop = (operation: string, how: Stop) =>
  how === "archive" ? archive(operation) : call("operation.halt", { operation, halt: how });

const STOPPED: Status[] = ["interrupted", "failed", "cancelled"];

type Props = { operation: Operation; action: Action; onStop: (stop: Stop) => void };

export function Controls({ operation: run, action, onStop }: Props) {
  const { id: operation, status, verdict, halting, chore, archived } = run;
  const main = useStore(({ view }) => view.kind === "main");
  const inTerminal = useStore(({ terminals }) =>
    terminals.some((each) => each.operation === operation && each.kind === "agent" && each.exit_code === null),
  );
  const decidable = (status === "review" && !run.purpose) || hasFeedback(run);
  const active = isActive(status);
  const stopped = STOPPED.includes(status);
  const verifiable = stopped || status === "completed" || status === "review" || (inTerminal && status === "running");
  const button = (words: string, keys: string, work: () => Promise<unknown>, variant?: "primary") => (
    <Button
      variant={variant}
      keys={keys}
      needs="control"
      disabled={action.busy || !!halting || !!chore}
      onClick={() => action.run(work)}
    >
      {words}
    </Button>
  );
  return (
    <span className="end h tight run-controls">
      {canPause(run) && button("Pause", "p", () => pause(operation))}
      {active && status !== "paused" && button("Interrupt", "i", () => interrupt(operation))}
      {canArchive(run) && (
        <Button keys="a" needs="control" disabled={!!chore} onClick={() => onStop("archive")}>
          Archive
        </Button>
      )}
      {archived && button("Restore", "a", () => restore(operation))}
      {!isSettled(run) && (
        <Button keys="x" needs="control" onClick={() => onStop("cancel")}>
          Cancel
        </Button>
      )}
      {active && (
        <Button variant="danger" icon="kill" keys="shift+x" needs="control" onClick={() => onStop("kill")}>
          Kill
        </Button>
      )}
      {verifiable &&
        !isUndecided(run) &&
        !run.purpose &&
        button(verdict ? "Verify again" : "Verify", "v", () => call("operation.verify", { operation }))}
      {canResume(run) && button("Resume", "p", () => resume(operation), "primary")}
      {(status === "review" || status === "proposed" || status === "landed") && (
        <Button
          variant={decidable ? "primary" : undefined}
          hint="d"
          onClick={() => go({ screen: "review", operation })}
        >
          {decidable ? "Review change" : "View change"}
        </Button>
      )}
      {main && (
        <Button
          variant="quiet"
          icon="window"
          label="Open in a new window"
          onClick={() => action.run(() => openWindow({ kind: "run", operation }))}
        />
      )}
    </span>
  );
}
