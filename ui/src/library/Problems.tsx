import type { Problem } from "@contracts";
import { Icon, plural, visible, Words } from "../kit";
import type { StepState } from "./graph/FactoryGraph";

/** Pins problems to the steps that they concern. */
export function statesOf(problems: Problem[] = []): Map<string, StepState> {
  const counts = new Map<string, number>();
  for (const id of problems.flatMap(({ steps }) => [...new Set(steps)])) counts.set(id, (counts.get(id) ?? 0) + 1);
  return new Map(
    [...counts].map(([id, count]) => [id, { look: { icon: "flag", tone: "fail", word: plural(count, "problem") } }]),
  );
}

type Props = {
  problems: Problem[] /** Gives what leads to a problem, if anything does. */;
  leadTo?: (problem: Problem) => (() => void) | false;
};

export function Problems({ problems, leadTo }: Props) {
  return (
    <ul className="problems" aria-label="Problems">
      {problems.map((problem, at) => {
        const lead = leadTo?.(problem);
        const words = (
          <>
            {problem.line !== null && <span className="t3">Line {problem.line}: </span>}
            <Words text={visible(problem.message)} />
          </>
        );
        return (
          <li key={at}>
            <Icon name="flag" tone="fail" small />
            {lead ? (
              <button type="button" className="prose" onClick={lead}>
                {words}
              </button>
            ) : (
              <span className="prose">{words}</span>
            )}
          </li>
        );
      })}
    </ul>
  );
}
