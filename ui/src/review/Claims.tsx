// What was asked and what the agent says, each beside what Reeve saw.

import type { Operation, Support } from "@contracts";
import { OUTCOMES } from "../handoff/HandoffCard";
import { Glyph, Icon, type Look, Part, Visible, visible, Words } from "../kit";

const SUPPORT: Record<Support, Look> = {
  supported: { icon: "passed", tone: "pass", word: "Supported" },
  unsupported: { icon: "unknown", tone: "t3", word: "Unsupported" },
  contradicted: { icon: "failed", tone: "fail", word: "Contradicted" },
};

const MET: Look = { icon: "passed", tone: "pass", word: "Has evidence" };
const OPEN: Look = { icon: "unknown", tone: "attention", word: "Open" };

export function Criteria({ operation: { verdict, criteria: given, flow } }: { operation: Operation }) {
  const asked = [...given, ...(flow?.criteria ?? [])];
  const criteria = verdict?.criteria ?? asked.map((text) => ({ text, evidence: [] }));
  if (criteria.length === 0) return null;
  const met = criteria.filter(({ evidence }) => evidence.length > 0).length;
  return (
    <Part title="Acceptance criteria" note={verdict && `${met} of ${criteria.length} with evidence`}>
      <ul className="review-pairs" aria-label="Acceptance criteria">
        {criteria.map(({ text, evidence }, at) => (
          <li key={at}>
            <Glyph look={evidence.length > 0 ? MET : OPEN} />
            <span className="prose">
              <Words text={visible(text)} />
            </span>
            <span className="prose t2">
              {evidence.length > 0 && <Words text={visible(evidence.join(", "))} />}
              {evidence.length === 0 && (verdict ? "Open: nothing that passed shows it" : "Not checked yet")}
            </span>
          </li>
        ))}
      </ul>
    </Part>
  );
}

export function Claims({ operation: { verdict, handoffs, instances } }: { operation: Operation }) {
  const handoff = handoffs.findLast(({ instance }) => instance === instances.at(-1)?.id);
  const claims = verdict?.claims ?? [];
  if (!handoff && claims.length === 0) return null;
  const report = handoff?.report;
  const remarks = report && {
    Blocker: report.blockers,
    Decided: report.decisions,
    Next: report.next_action ? [report.next_action] : [],
  };
  return (
    <Part title="The agent’s report" note="not evidence">
      {handoff?.problem && (
        <p className="prose">
          <Icon name="flag" tone="attention" small /> It could not be read: <Visible text={handoff.problem} />
        </p>
      )}
      {report && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long report scrolls
        <div className="quote prose sm t2 review-report" tabIndex={0}>
          <p>
            <b>{OUTCOMES[report.outcome].word}.</b> <Visible text={report.summary} />
          </p>
          {Object.entries(remarks ?? {}).flatMap(([kind, texts]) =>
            texts.map((text, at) => (
              <p key={kind + at}>
                <b>{kind}:</b> <Visible text={text} />
              </p>
            )),
          )}
        </div>
      )}
      {claims.length > 0 && (
        <table className="review-claims" aria-label="Claims">
          <thead>
            <tr>
              <th>
                <span className="unseen">Support</span>
              </th>
              <th>Claimed</th>
              <th>Measured</th>
            </tr>
          </thead>
          <tbody>
            {claims.map(({ claimed, measured, support }, at) => (
              <tr key={at}>
                <td>
                  <Glyph look={SUPPORT[support]} />
                </td>
                <td className="prose t2">
                  <Words text={visible(claimed)} />
                </td>
                <td className={`prose ${support === "contradicted" ? "fail" : ""}`}>
                  <Words text={visible(measured)} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Part>
  );
}
