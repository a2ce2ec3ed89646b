import type { FactoryStep, StepKind } from "@contracts";
import { memo, useId, useLayoutEffect, useMemo } from "react";
import { Icon, onKeys, visible } from "../../kit";
import { stepAt } from "../graph/FactoryGraph";
import { layOut, ownersOf } from "../graph/layout";
import { KINDS, summaryOf } from "../kinds";
import { statesOf } from "../Problems";
import { AddBar, type ListProps } from "./Canvas";

function edgesOf({ branches, on_success, on_loop, on_failure }: FactoryStep) {
  return [
    branches.length > 0 && `branches ${branches.join(", ")}`,
    on_success === null ? "ends" : `then ${on_success}`,
    on_loop && `loops to ${on_loop.to} up to ${on_loop.max}×`,
    on_failure !== null && `fails to ${on_failure}`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** The graph as a list, which says each step's edges in words. */
export function Outline({ factory, problems, selected, actions, ref, onOpen }: ListProps) {
  const steps = useMemo(
    () => layOut(factory).cells.flatMap(({ kind, step }) => (kind === "step" && step) || []),
    [factory],
  );
  const inBranch = useMemo(() => ownersOf(factory.steps), [factory]);
  const states = statesOf(problems);
  const prefix = useId();
  const at = steps.findIndex(({ id }) => id === selected);
  const active = at < 0 ? undefined : prefix + at;
  useLayoutEffect(() => {
    if (active) document.getElementById(active)?.scrollIntoView({ block: "nearest" });
  }, [active]);
  const move = (by: number) => () => actions.select(steps[Math.max(0, at + by)]?.id ?? selected);
  return (
    <>
      <div className="h bench-bar">
        <AddBar actions={actions} />
      </div>
      <div
        ref={ref}
        className="outline scroll"
        role="listbox"
        aria-label="Steps"
        aria-activedescendant={active}
        tabIndex={0}
        onKeyDown={onKeys({ arrowup: move(-1), arrowdown: move(1) })}
        onClick={({ target }) => actions.select(stepAt(target))}
        onDoubleClick={onOpen}
      >
        {steps.map((step, row) => (
          <Row
            key={step.id}
            id={prefix + row}
            name={step.id}
            kind={step.kind}
            says={summaryOf(factory, step)}
            edges={edgesOf(step)}
            problem={states.get(step.id)?.look.word}
            inset={inBranch.has(step.id)}
            selected={row === at}
          />
        ))}
      </div>
    </>
  );
}

type RowProps = {
  id: string;
  name: string;
  kind: StepKind;
  says: string;
  edges: string;
  problem: string | undefined;
  inset: boolean;
  selected: boolean;
};

const Row = memo(({ id, name, kind, says, edges, problem, inset, selected }: RowProps) => (
  // biome-ignore lint/a11y/useFocusableInteractive: the list keeps the focus, and names its active option
  <div id={id} role="option" aria-selected={selected} data-step={name}>
    <span className={`h ${inset ? "inset" : ""}`}>
      <Icon name={KINDS[kind].icon} tone="t2" label={KINDS[kind].word} />
      <b className="cut">{visible(name)}</b>
      {problem && <Icon name="flag" tone="fail" label={problem} small />}
    </span>
    <span className="cut sm t2">{visible(says)}</span>
    <span className="cut sm t2">{visible(edges)}</span>
  </div>
));
