import type { Child, FactoryStep, Flow, Operation, Visit } from "@contracts";
import { HandoffCard, Said } from "../handoff/HandoffCard";
import { call } from "../host";
import { Button, Confirm, costOf, duration, Glyph, moment, StateTag, Visible } from "../kit";
import { canRetryStep } from "../runs/actions";
import { lookOfChild } from "../runs/ChildRow";
import { Doing } from "../runs/Outcome";
import { RunLink } from "../runs/RunLink";
import { isActive, useStore } from "../state";
import { Markdown } from "../transcript/Markdown";
import { showInRun, useRunView } from "./view";
import { branchesOf, handoffsOf, lookOfVisit, UNREACHED } from "./visits";
import { accessOf, actorOf, EDGES } from "./words";

type Props = { operation: Operation; visit: Visit; step: FactoryStep | undefined };

export function VisitDetails({ operation, visit, step }: Props) {
  const { id } = operation;
  const retrying = useRunView(id).asking === "retry";
  const handoffs = handoffsOf(operation, visit);
  const retry = async () => {
    await call("operation.retry_step", { operation: id, step: visit.step });
    showInRun(id, { pick: null });
  };
  const about = [
    visit.role && `${actorOf(visit)}, played by ${visit.profile}`,
    visit.role && accessOf(visit.tools),
    `${EDGES[visit.edge] ?? "Began"} at ${moment(visit.started_at)}`,
  ];
  return (
    <section className="v" aria-label="Step">
      <div className="h">
        <h2 className="subject cut">{visit.step}</h2>
        <StateTag look={lookOfVisit(operation, visit)} />
        {canRetryStep(operation) && (
          <Button
            className="end"
            icon="loop"
            keys="shift+r"
            needs="decide"
            disabled={retrying}
            onClick={() =>
              showInRun(id, { asking: "retry", pick: { visit: operation.flow?.visits.indexOf(visit) ?? 0 } })
            }
          >
            Retry this step
          </Button>
        )}
      </div>
      <p className="sm t3">{about.filter(Boolean).join(". ")}.</p>
      {retrying && (
        <Confirm
          boxed
          says={`Take ${visit.step} again, and go on from there? ${isActive(operation.status) ? "What is under way stops. " : ""}The worktree stays as it is.`}
          yes="Retry step"
          no="Leave it"
          act={retry}
          onClose={() => showInRun(id, { asking: null })}
        />
      )}
      {!visit.outcome && (
        <p className="cut sm t2">
          <Doing operation={operation} />
        </p>
      )}
      <Command step={step} />
      <Children label="Branches" runs={branchesOf(operation, visit)} />
      {handoffs.map((handoff) => (
        <HandoffCard key={handoff.id} handoff={handoff} />
      ))}
      {visit.detail && !visit.handoff && (
        <div className="sm">
          <Markdown text={visit.detail} />
        </div>
      )}
      <Prompt step={step} />
    </section>
  );
}

/** A step that the run has not taken itself, though its branches may have. */
export function Unvisited({ operation, flow, step }: { operation: Operation; flow: Flow; step: FactoryStep }) {
  const profile = flow.cast.find(({ role }) => role === step.role)?.profile;
  const operations = useStore((state) => state.operations);
  const branches = operation.children.filter(
    (child) =>
      child.step === step.id || operations.get(child.operation)?.flow?.visits.some((it) => it.step === step.id),
  );
  return (
    <section className="v" aria-label="Step">
      <div className="h">
        <h2 className="subject cut">{step.id}</h2>
        {branches.length === 0 && <StateTag look={UNREACHED} />}
      </div>
      {profile && (
        <p className="sm t3">
          {actorOf(step)}, played by {profile}.
        </p>
      )}
      <Command step={step} />
      <Children label="Branches" runs={branches} />
      <Prompt step={step} open={branches.length === 0} />
    </section>
  );
}

function Command({ step }: { step: FactoryStep | undefined }) {
  return (
    step?.run && (
      <pre className="block">
        <Visible text={step.run} />
      </pre>
    )
  );
}

function Prompt({ step, open }: { step: FactoryStep | undefined; open?: boolean }) {
  return (
    step?.prompt && (
      <details className="step-prompt sm t2" open={open}>
        <summary className="t3">{step.kind === "human" ? "What you are asked" : "What it is told"}</summary>
        <Said text={step.prompt} />
      </details>
    )
  );
}

/** Branches or sub-tasks, each of which opens as a run. */
export function Children({ label, runs, brief }: { label: string; runs: Child[]; brief?: boolean }) {
  if (runs.length === 0) return null;
  return (
    <ul className="children card sm" aria-label={label}>
      {runs.map((child) => (
        <li key={child.operation} className="h">
          <Glyph look={lookOfChild(child)} />
          <RunLink id={child.operation} title={child.title} />
          <span className="end cut t3">{!brief && lookOfChild(child).word}</span>
          <code className="xs t3">{costOf(child.usage)}</code>
          <code className="xs t2">{duration(child.worked_ms)}</code>
        </li>
      ))}
    </ul>
  );
}
