import type { Flow, Operation } from "@contracts";
import { Summary, senderOf } from "../handoff/HandoffCard";
import { Button, DECISION, duration, Facts, Part, plural, RiskTag, StateTag } from "../kit";
import { Criteria } from "../review/Claims";
import { Changes, Checks, Spend } from "../runs/facts";
import { showInRun } from "./view";
import "../review/review.css";

/** Such as "6 steps, with 1 loop back". */
export function wayOf({ visits }: Flow) {
  const loops = visits.filter(({ edge }) => edge === "loop").length;
  return plural(visits.length, "step") + (loops > 0 ? `, with ${plural(loops, "loop")} back` : "");
}

/** How a factory's run came out: what Reeve measured, and the last agent's word. */
export function Report({ operation, flow }: { operation: Operation; flow: Flow }) {
  const { id, verdict, handoffs } = operation;
  const last = handoffs.findLast(({ status, report }) => status === "accepted" && report);
  const took = (flow.visits.at(-1)?.ended_at ?? 0) - (flow.visits[0]?.started_at ?? 0);
  return (
    <section className="report v" aria-label="Report">
      <div className="h">
        <h2 className="subject">Report</h2>
        {verdict && <StateTag look={DECISION[verdict.decision]} />}
        {verdict && <RiskTag risk={verdict.risk} long />}
        {verdict && (
          <Button className="end" onClick={() => showInRun(id, { asking: "receipt" })}>
            Receipt
          </Button>
        )}
      </div>
      <Facts
        facts={{
          Taken: (
            <>
              {wayOf(flow)}, in <code>{duration(took)}</code>
            </>
          ),
          Cost: <Spend operation={operation} />,
          Changes: <Changes operation={operation} />,
          ...(last?.report && {
            [`${senderOf(last)} says`]: (
              <div className="quote t2">
                <Summary text={last.report.summary} />
              </div>
            ),
          }),
        }}
      />
      <Criteria operation={operation} />
      {!!verdict?.checks.length && (
        <Part title="Checks on the merged tree" note="run by Reeve">
          <Checks checks={verdict.checks} />
        </Part>
      )}
    </section>
  );
}
