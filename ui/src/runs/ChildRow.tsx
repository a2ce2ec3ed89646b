import type { Child } from "@contracts";
import { memo } from "react";
import { age, costOf, FINISHED, Icon, STATUS, State } from "../kit";
import { agentOf, go, PURPOSES, useStore, visitOf } from "../state";
import { Outcome } from "./Outcome";

export const lookOfChild = ({ status }: Child) => (status === "review" ? FINISHED : STATUS[status]);

/** A branch or a sub-task, beneath its run. An old one is not mirrored, and its parent's summary has to do. */
export const ChildRow = memo(({ child, number }: { child: Child; number: number }) => {
  const { operation, title, purpose, profile, step, usage, worked_ms } = child;
  const run = useStore(({ operations }) => operations.get(operation));
  // A branch of commands alone has no agent, and spends nothing.
  const agentless = run?.instances.length === 0 && !visitOf(run)?.role && !!run.flow;
  const cost = agentless ? "–" : costOf(usage);
  return (
    <tr aria-rowindex={number} className="child">
      <td>
        <State look={lookOfChild(child)} />
      </td>
      <td className="h">
        <Icon name="beneath" tone="t3" small />
        <button type="button" className="cut t2" title={title} onClick={() => go({ screen: "run", operation })}>
          {title}
        </button>
        <span className="tag">{PURPOSES[purpose]}</span>
      </td>
      <td className="cut t2 agent" title={profile}>
        {agentless ? "–" : run && !run.flow?.outcome ? agentOf(run) : profile}
      </td>
      <td className="cut t2 now">{run ? <Outcome operation={run} /> : step}</td>
      <td />
      <td className="right spend">
        <code className={cost === "unknown" ? "unknown" : "t3"}>{cost}</code>
      </td>
      <td className="right t2">
        <code>{age(worked_ms)}</code>
      </td>
    </tr>
  );
});
