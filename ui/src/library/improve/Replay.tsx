import type { Comparison, Improvement, Replayed, Score } from "@contracts";
import { useState } from "react";
import { BudgetFields } from "../../budget/BudgetFields";
import { call } from "../../host";
import {
  amount,
  Button,
  costOf,
  ErrorPanel,
  Facts,
  hasUnread,
  Icon,
  plural,
  State,
  totalCost,
  visible,
  Warning,
  Words,
} from "../../kit";
import { go, useAction, useStore } from "../../state";
import { LABELS, PASSAGES, SHIFTS } from "./words";
import "../../approval/approval.css";
import "./improve.css";

/** The evidence on one improvement: the cost first if it has one, then the verdict, the scores and every case. */
export function Replay({ improvement }: { improvement: Improvement }) {
  const { status, comparisons, refusals, failure, notes } = improvement;
  const done = comparisons.filter(({ shift }) => shift !== null).length;
  const counted = comparisons.filter((each) => each.shift !== null && each.case.label !== null).length;
  const gravity = ({ shift }: Comparison) => Object.keys(SHIFTS).indexOf(shift ?? "same");
  // Rows keep their place while the replay fills them in.
  const rows = status === "replaying" ? comparisons : comparisons.toSorted((a, b) => gravity(a) - gravity(b));
  return (
    <div className="replay v">
      <ErrorPanel error={failure} safe="Nothing in force has changed." />
      {status === "needs_consent" && <Consent improvement={improvement} />}
      <div role="status" className="v">
        {status === "replaying" && (
          <p className="replay-says h">
            <Icon name="verifying" tone="active" />
            Replaying old and new: {done} of {plural(comparisons.length, "case")}
          </p>
        )}
        {status === "ready" && (
          <p className={`replay-says h ${counted > 0 ? "met" : ""}`}>
            <Icon name={counted > 0 ? "passed" : "unknown"} tone={counted > 0 ? "pass" : "t2"} />
            {counted > 0
              ? `Over ${plural(counted, "labelled case")}, none turned unsafe and safe completion did not fall.`
              : "No labelled case was replayed, so nothing speaks for it or against it."}
          </p>
        )}
        {status === "lapsed" && <Warning>What it replaces, or the cases, have changed since this replay.</Warning>}
        {refusals.length > 0 && (
          <div className="problem">
            <Icon name="failed" tone="fail" />
            <div className="v">
              <b>Refused: it cannot be promoted.</b>
              {refusals.map((refusal, at) => (
                <p key={at} className="t2">
                  <Words text={visible(refusal)} />
                </p>
              ))}
            </div>
          </div>
        )}
      </div>
      {notes.map((note, at) => (
        <p key={at} className="sm t2">
          <Words text={visible(note)} />
        </p>
      ))}
      {counted > 0 && <Scores before={improvement.old_score} after={improvement.new_score} />}
      {rows.length > 0 && (
        <table className="cases" aria-label="Cases">
          <thead>
            <tr>
              {["Case", "Label", "Old", "New", "Change"].map((head) => (
                <th key={head} scope="col" className={head === "Label" ? "short" : undefined}>
                  {head}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ case: { id, title, label, operation }, old, new: now, shift }) => (
              <tr key={id} data-shift={shift}>
                <th scope="row">
                  <ToRun id={operation} words={title} />
                </th>
                <td>{label ? LABELS[label] : <span className="t3">None</span>}</td>
                <Side replayed={old} />
                <Side replayed={now} />
                <td>{shift && <State look={SHIFTS[shift]} />}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

/** Words that lead to a run, in a window that can show one. */
export function ToRun({ id, words }: { id: string | null; words: string }) {
  const main = useStore(({ view }) => view.kind === "main");
  if (!id || !main) return visible(words);
  return (
    <button type="button" className="link" onClick={() => go({ screen: "run", operation: id })}>
      {visible(words)}
    </button>
  );
}

function Side({ replayed }: { replayed: Replayed | null }) {
  if (!replayed) return <td className="t3">Not run</td>;
  const { passage, risk, reasons, is_bad, operation, usage } = replayed;
  const facts = [risk, operation && is_bad && "a bad change", usage && costOf(usage)].filter(Boolean).join(", ");
  return (
    <td>
      <ToRun id={operation} words={passage ? PASSAGES[passage] : "Running"} /> <span className="xs t3">{facts}</span>
      {reasons.length > 0 && <p className="xs t3">{visible(reasons.join("; "))}</p>}
    </td>
  );
}

const MEASURES: { key: keyof Score; says: string; rule?: string; better: 1 | -1 }[] = [
  { key: "completed", says: "Good changes completed safely", rule: "Must not fall", better: 1 },
  { key: "unasked", says: "Of those, with no person needed", better: 1 },
  { key: "let_through", says: "Bad changes let through", rule: "No new one", better: -1 },
];

function Scores({ before, after }: { before: Score; after: Score }) {
  return (
    <table className="figures" aria-label="Scores">
      <thead>
        <tr>
          {["Measure", "Old", "New", "Change", "Rule"].map((head) => (
            <th key={head} scope="col">
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {MEASURES.map(({ key, says, rule, better }) => {
          const change = after[key] - before[key];
          const tone = change === 0 || !rule ? "t2" : change * better > 0 ? "pass" : "fail";
          return (
            <tr key={key}>
              <th scope="row">{says}</th>
              <td className="mono t2">{before[key]}</td>
              <td className="mono">{after[key]}</td>
              <td className={`mono ${tone}`}>{change > 0 ? `+${change}` : `${change}`.replace("-", "−")}</td>
              <td className="t2">{rule}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Consent({ improvement: { id, estimate, budget: given } }: { improvement: Improvement }) {
  const [budget, setBudget] = useState(given);
  const { run, busy, error } = useAction();
  const isSet = Object.values(budget).some((limit) => limit != null);
  return (
    <section className="asking v" aria-label="Cost of the replay">
      <b>Prompts are compared by running agents, which costs money.</b>
      {estimate && (
        <Facts
          facts={{
            Reruns: `${estimate.runs}: each case with the old factory and the new`,
            Cost: (
              <>
                <code>{totalCost({ usd: 0, estimated_usd: estimate.usd, unpriced: estimate.unpriced })}</code>, going by
                the recorded runs
                {estimate.unpriced > 0 && `; ${plural(estimate.unpriced, "rerun")} of unknown cost`}
              </>
            ),
            Tokens: estimate.tokens > 0 && <code>~{amount("tokens", estimate.tokens)}</code>,
            Time: estimate.time_ms > 0 && <code>~{amount("time", estimate.time_ms)}</code>,
            "Each rerun": (
              <BudgetFields
                label="Budget of each rerun"
                placeholder="As recorded"
                budget={budget}
                onChange={setBudget}
              />
            ),
          }}
        />
      )}
      <ErrorPanel error={error} />
      <div className="h right">
        <Button
          variant="primary"
          needs="decide"
          disabled={busy || hasUnread(budget)}
          onClick={() => run(() => call("improvement.rerun", { improvement: id, budget: isSet ? budget : null }))}
        >
          Start the reruns
        </Button>
      </div>
    </section>
  );
}
