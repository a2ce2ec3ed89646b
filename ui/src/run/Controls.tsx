import type { Operation, Status } from "@contracts";
import { call, openWindow } from "../host";
import { Button } from "../kit";
import { type Action, go, hasEnded, isMoving, useStore } from "../state";

export const STOPS = {
  cancel: {
    says: "Cancel this run? Its processes get a moment to exit. The worktree and checkpoints are kept, and you can resume.",
    yes: "Cancel run",
  },
  kill: {
    says: "Kill this run? Its processes end at once, even in the middle of a write. The worktree and checkpoints are kept.",
    yes: "Kill run",
  },
};

export type Stop = keyof typeof STOPS;

const STOPPED: Status[] = ["interrupted", "failed", "cancelled"];

type Props = { operation: Operation; action: Action; onStop: (stop: Stop) => void };

export function Controls({ operation: { id: operation, status, verdict, halting }, action, onStop }: Props) {
  const main = useStore(({ view }) => view.kind === "main");
  const inTerminal = useStore(({ terminals }) =>
    terminals.some((each) => each.operation === operation && each.kind === "agent" && each.exit_code === null),
  );
  const active = isMoving(status) || status === "blocked";
  const stopped = STOPPED.includes(status);
  const verifiable = stopped || status === "completed" || status === "review" || (inTerminal && status === "running");
  const button = (words: string, keys: string, work: () => Promise<unknown>, variant?: "primary") => (
    <Button
      variant={variant}
      keys={keys}
      needs="control"
      disabled={action.busy || !!halting}
      onClick={() => action.run(work)}
    >
      {words}
    </Button>
  );
  return (
    <span className="end h tight run-controls">
      {active && button("Interrupt", "i", () => call("operation.halt", { operation, halt: "interrupt" }))}
      {!hasEnded(status) && (
        <Button keys="x" needs="control" onClick={() => onStop("cancel")}>
          Cancel
        </Button>
      )}
      {active && (
        <Button variant="danger" icon="kill" keys="shift+x" needs="control" onClick={() => onStop("kill")}>
          Kill
        </Button>
      )}
      {verifiable && button(verdict ? "Verify again" : "Verify", "v", () => call("operation.verify", { operation }))}
      {stopped && button("Resume", "p", () => call("operation.resume", { operation }), "primary")}
      {(status === "review" || status === "landed") && (
        <Button
          variant={status === "review" ? "primary" : undefined}
          hint="d"
          onClick={() => go({ screen: "review", operation })}
        >
          {status === "review" ? "Review change" : "View change"}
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
