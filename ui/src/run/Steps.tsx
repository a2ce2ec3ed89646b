import type { Operation, Step, StepStatus } from "@contracts";
import { KINDS } from "../flow/words";
import { DECISION, Glyph, Icon, type Look, lookOf, plural, STATUS } from "../kit";
import { Outcome } from "../runs/Outcome";

const LOOKS: Record<StepStatus, Look> = {
  pending: { ...STATUS.queued, word: "Not reached" },
  active: STATUS.running,
  waiting: { ...STATUS.blocked, word: "Waiting for you" },
  done: { ...STATUS.completed, word: "Done" },
  failed: STATUS.failed,
};

export function Steps({ operation }: { operation: Operation }) {
  return (
    <ol className="steps h" aria-label="Steps">
      {operation.steps.map((step, at) => (
        <StepItem key={at} operation={operation} step={step} first={at === 0} />
      ))}
    </ol>
  );
}

export function StepItem({ operation, step, first }: { operation: Operation; step: Step; first?: boolean }) {
  const current = step.status === "active" || step.status === "waiting";
  const resting = ["interrupted", "cancelled", "paused", "proposed"].includes(operation.status) || !!operation.waiting;
  const look =
    resting && step.status !== "done" && step.status !== "pending"
      ? operation.status === "proposed"
        ? lookOf(operation)
        : STATUS[operation.status]
      : LOOKS[step.status];
  return (
    <li className="h" aria-current={current ? "step" : undefined}>
      {!first && <Icon name="arrow" tone="t3" />}
      <div className="step">
        <span className="h">
          <Glyph look={look} />
          <b className="cut">{step.kind === "agent" ? operation.profile : KINDS[step.kind]}</b>
          {step.kind === "agent" && operation.round > 0 && <span className="sm t3">repair {operation.round}</span>}
        </span>
        <p className={`about cut ${step.status === "waiting" && look.tone === "attention" ? "attention" : "t3"}`}>
          {about(step, operation)}
        </p>
      </div>
    </li>
  );
}

function about({ kind, status }: Step, operation: Operation) {
  const { verdict, target } = operation;
  if (status === "pending" && kind !== "agent")
    return kind === "gate" ? (
      "Checks the merged tree"
    ) : (
      <>
        {operation.upstream ? "By pull request, on" : "On"} <code>{target}</code>
      </>
    );
  const checkpoints = operation.changes[0]?.checkpoints.length ?? 0;
  if (kind === "agent" && status === "done")
    return checkpoints > 0 ? `Finished, ${plural(checkpoints, "checkpoint")}` : "Finished, changed nothing";
  if (kind === "gate" && verdict && status !== "active")
    return `${DECISION[verdict.decision].word}, risk ${verdict.risk}`;
  if (kind === "land" && status === "waiting" && operation.status !== "proposed") return "Waiting for you";
  return <Outcome operation={operation} />;
}
