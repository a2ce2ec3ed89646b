import type { Factory, Flow, Operation, Visit } from "@contracts";
import { useEffect, useRef } from "react";
import { age, duration, Glyph, Icon, Scroll, Since, useKeys } from "../kit";
import { isActive } from "../state";
import { LiveGraph } from "./LiveGraph";
import { Report } from "./Report";
import { Unvisited, VisitDetails } from "./VisitDetails";
import { type Pick, showInRun, useRunView } from "./view";
import { costOfVisits, lookOfVisit } from "./visits";
import { besides, EDGES } from "./words";

type Props = { operation: Operation; flow: Flow; factory: Factory | undefined };

/** The graph, every visit in order, and what the chosen one left behind. */
export function StepView({ operation, flow, factory }: Props) {
  const { visits, outcome } = flow;
  const asked = useRunView(operation.id).pick;
  const reported = outcome === "success";
  const rows: Pick[] = [...visits.map((_, visit) => ({ visit })), ...(reported ? ["report" as const] : [])];
  const step = asked && asked !== "report" && "step" in asked ? asked.step : undefined;
  const at = placeOf(asked, flow, rows.length);
  const visit = visits[at];
  // The last row follows the run as it moves on.
  const choose = (row: number) =>
    row >= 0 && row < rows.length && showInRun(operation.id, { pick: row === rows.length - 1 ? null : rows[row] });
  useKeys({ j: () => choose(at + 1), k: () => choose(at < 0 ? rows.length - 1 : at - 1) });
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    list.current?.children[at]?.scrollIntoView({ block: "nearest" });
  }, [at]);
  const defined = factory?.steps.find(({ id }) => id === (visit?.step ?? step));
  return (
    <div className="step-view">
      {factory ? (
        <LiveGraph operation={operation} flow={flow} factory={factory} selected={defined?.id} />
      ) : (
        <div className="live-graph" />
      )}
      <ol ref={list} className="visits" aria-label="Steps taken">
        {visits.map((each, row) => (
          <li key={row}>
            <button type="button" aria-current={row === at} onClick={() => choose(row)}>
              <Glyph look={lookOfVisit(operation, each)} />
              <span className="h tight">
                <b className="cut">{each.step}</b>
                <span className="cut t3">{besides(each.step, each)}</span>
                {each.edge !== "failure" && EDGES[each.edge] && (
                  <Icon name="loop" tone="t3" small label={EDGES[each.edge]} />
                )}
              </span>
              <code className="right t3">{costOfVisits(operation, [each])}</code>
              <code className="right t2">
                <Took operation={operation} visit={each} />
              </code>
            </button>
          </li>
        ))}
        {reported && (
          <li>
            <button type="button" aria-current={at === visits.length} onClick={() => choose(visits.length)}>
              <Icon name="diff" tone="t2" />
              <b>Report</b>
            </button>
          </li>
        )}
      </ol>
      <Scroll key={step ?? at} className="padded">
        {visit && <VisitDetails operation={operation} visit={visit} step={defined} />}
        {!visit && defined && <Unvisited operation={operation} flow={flow} step={defined} />}
        {reported && at === visits.length && <Report operation={operation} flow={flow} />}
        {rows.length === 0 && !defined && <p className="t3">No step has begun yet.</p>}
      </Scroll>
    </div>
  );
}

/** The row that is picked; -1 for a step that has not been taken. */
function placeOf(pick: Pick, { visits }: Flow, rows: number) {
  if (pick === null || pick === "report") return rows - 1;
  return "visit" in pick ? pick.visit : visits.findLastIndex(({ step }) => step === pick.step);
}

/** The clock stops when the run does. */
function Took({ operation, visit: { started_at, ended_at } }: { operation: Operation; visit: Visit }) {
  if (ended_at !== null) return duration(ended_at - started_at);
  const going = isActive(operation.status) && operation.status !== "paused";
  return going ? <Since at={started_at} /> : age(operation.status_at - started_at);
}
