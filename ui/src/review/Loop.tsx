import type { Action, Verdict } from "@contracts";
import { duration, Part, Visible, visible, Words } from "../kit";

/** The words before and after the check's name. */
const ACTIONS: Record<Action, [string, string?]> = {
  read: ["Read the change"],
  run_checks: ["Ran the checks"],
  rerun: ["Ran", "again"],
  test_target: ["Ran", "on the target"],
  target_tests: ["Old tests, new source"],
  new_tests: ["New tests, old source"],
};

const percent = (score: number) => `${score * 100}%`;

/** What the evidence loop did, with the doubt that each step left. */
export function Loop({ verdict: { steps, doubt } }: { verdict: Verdict }) {
  if (steps.length + doubt.parts.length === 0) return null;
  const { score, threshold, parts } = doubt;
  const note = (
    <span className={score > threshold ? "attention" : ""}>
      doubt <code>{score.toFixed(2)}</code>, limit <code>{threshold.toFixed(2)}</code>
    </span>
  );
  return (
    <Part title="Evidence loop" note={note}>
      <ol className="review-loop" aria-label="Evidence loop">
        {steps.map((step, at) => (
          <li key={at}>
            <span className="cut" title={duration(step.duration_ms)}>
              {ACTIONS[step.action][0]}{" "}
              <code>
                <Visible text={step.check ?? ""} />
              </code>{" "}
              {ACTIONS[step.action][1]}
            </span>
            <svg className={step.doubt > threshold ? "over" : ""} aria-hidden>
              <rect className="track" y="4" width="100%" height="6" />
              <rect y="4" width={percent(step.doubt)} height="6" />
              <line x1={percent(threshold)} x2={percent(threshold)} y2="14" />
            </svg>
            <code className="xs t2">
              <span className="unseen">doubt </span>
              {step.doubt.toFixed(2)}
            </code>
            <span className="prose t3">
              <Words text={visible(step.outcome)} />
            </span>
          </li>
        ))}
      </ol>
      {parts.length > 0 && <p>Still in doubt</p>}
      {parts.length > 0 && (
        <ul className="review-doubts quote" aria-label="Still in doubt">
          {parts.map(({ detail, weight }, at) => (
            <li key={at}>
              <span className="prose grow">
                <Words text={visible(detail)} />
              </span>
              <code className="xs t2">{weight.toFixed(2)}</code>
            </li>
          ))}
        </ul>
      )}
    </Part>
  );
}
