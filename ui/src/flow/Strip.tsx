import type { Factory, FactoryStep, Flow, Operation } from "@contracts";
import { useEffect, useRef } from "react";
import { Glyph, Icon } from "../kit";
import { StepItem } from "../run/Steps";
import { Doing } from "../runs/Outcome";
import { showInRun } from "./view";
import { costOfVisits, lookOfVisit, pathOf, UNREACHED } from "./visits";
import { actorOf } from "./words";

type Props = { operation: Operation; flow: Flow; factory: Factory | undefined };

/** The way through the factory in one line, above the transcript. */
export function Strip({ operation, flow, factory }: Props) {
  const list = useRef<HTMLOListElement>(null);
  const reached = factory && flow.visits.length;
  useEffect(() => {
    if (reached) list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [reached]);
  // What follows the factory takes room only once it has ended.
  const after = flow.outcome === "success" && !operation.purpose ? operation.steps.filter(({ name }) => !name) : [];
  return (
    <ol ref={list} className="steps strip h" aria-label="Steps">
      {factory &&
        pathOf(factory, flow).map((step, at) => (
          <Item key={step.id} operation={operation} flow={flow} step={step} first={at === 0} />
        ))}
      {factory && after.map((step) => <StepItem key={step.kind} operation={operation} step={step} />)}
    </ol>
  );
}

function Item({ operation, flow, step, first }: Omit<Props, "factory"> & { step: FactoryStep; first: boolean }) {
  const visits = flow.visits.filter((visit) => visit.step === step.id);
  const last = visits.at(-1);
  const current = !!last && !last.outcome;
  const look = last ? lookOfVisit(operation, last) : UNREACHED;
  const profile = last?.profile ?? flow.cast.find(({ role }) => role === step.role)?.profile;
  const cost = costOfVisits(operation, visits);
  const pick = last ? { visit: flow.visits.indexOf(last) } : { step: step.id };
  return (
    <li className="h" aria-current={current ? "step" : undefined}>
      {!first && <Icon name="arrow" tone="t3" />}
      <button
        type="button"
        className="step"
        title={step.id}
        onClick={() => showInRun(operation.id, { steps: true, pick })}
      >
        <span className="h">
          <Glyph look={look} />
          <b className="cut">{step.role ? actorOf(step) : step.id}</b>
          {visits.length > 1 && (
            <span className="sm t3" title={`Taken ${visits.length} times`}>
              ×{visits.length}
            </span>
          )}
        </span>
        <span className={`about cut ${current && operation.status === "blocked" ? "attention" : "t3"}`}>
          {current ? <Doing operation={operation} /> : (profile ?? look.word)}
          {!current && cost && cost !== "unknown" && <code> {cost}</code>}
        </span>
      </button>
    </li>
  );
}
