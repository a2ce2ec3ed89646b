import { answer, grantOf, OTHER_REFUSALS, waysToAllow, wish } from "../approval/answer";
import { Request } from "../approval/Request";
import { useSeen } from "../approval/seen";
import { savedAt } from "../budget/BudgetStop";
import { GaugeView } from "../budget/GaugeView";
import { Button, DECISION, ErrorPanel, Facts, Part, RiskTag, Since, shortId, Words } from "../kit";
import { PullParts } from "../pull/PullParts";
import { Clashes } from "../runs/Clashes";
import { Changes, Checks, Spend } from "../runs/facts";
import { RunLink } from "../runs/RunLink";
import { agentOf, go, type Need, report, visitOf } from "../state";

export function NeedDetails({ need: { kind, operation, approval, gauge, since } }: { need: Need }) {
  const { failure } = operation;
  const verdict = kind === "feedback" ? null : operation.verdict;
  const profile = agentOf(operation);
  return (
    <>
      {approval?.subject.kind === "budget" && (
        <Part>
          <div className="subject">
            {profile} {wish(approval.subject)}
          </div>
          <GaugeView gauge={approval.subject.gauge} />
          <p>{savedAt(operation)} It spends nothing until you raise the limit, and then continues its conversation.</p>
        </Part>
      )}
      {gauge && (
        <Part>
          <div className="subject">{profile} is near a limit</div>
          <GaugeView gauge={gauge} />
          <p>
            That is how it stood at the warning. At the limit the agent is stopped, its work is kept, and you are asked.
          </p>
        </Part>
      )}
      {kind === "silent" && (
        <Part>
          <div className="subject">{profile} has gone quiet</div>
          <p>
            It may be thinking, running something long, or stuck. It has not been stopped, and this goes when it stirs.
          </p>
        </Part>
      )}
      {approval && kind !== "budget" && (
        <Part>
          <div className="subject">
            {profile} {wish(approval.subject)}
          </div>
          <Request approval={approval} worktree={operation.worktree} />
          <p>It waits until you answer. {grantOf(approval)}</p>
        </Part>
      )}
      {approval?.reason && (
        <Part title="The agent’s reason" note="not verified">
          <p className="quote prose">{approval.reason}</p>
        </Part>
      )}
      {!approval && failure && (
        <Part>
          <ErrorPanel error={failure} />
        </Part>
      )}
      {!approval && verdict && (
        <Part>
          <div className="h">
            <span className="subject cut">{DECISION[verdict.decision].word}</span>
            <RiskTag risk={verdict.risk} long />
          </div>
          {verdict.reasons.map(({ key, title, detail }) => (
            <p key={key} className="quote prose">
              <b>{title}</b>
              {"\n"}
              <Words text={detail} />
            </p>
          ))}
          {verdict.reasons.length === 0 && <p>The checks passed on the merged tree, and no rule objects.</p>}
        </Part>
      )}
      {!approval && verdict && verdict.checks.length > 0 && (
        <Part title="Checks on the merged tree" note="run by Reeve">
          <Checks checks={verdict.checks} />
        </Part>
      )}
      {kind === "feedback" && <PullParts operation={operation} />}
      <Clashes operation={operation} />
      <Part title="Run" note={<code>{shortId(operation.id)}</code>}>
        <Facts
          facts={{
            Objective: operation.title,
            "Part of": operation.parent && <RunLink id={operation.parent} />,
            Factory: operation.flow?.factory,
            Step: visitOf(operation)?.step,
            Agent: operation.flow ? visitOf(operation)?.profile : profile,
            Target: <code>{operation.target}</code>,
            Changes: <Changes operation={operation} />,
            Spend: <Spend operation={operation} />,
            Waiting: !gauge && (
              <code>
                <Since at={since} />
              </code>
            ),
          }}
        />
      </Part>
    </>
  );
}

type Props = { need: Need; onAnswer: () => void; onNote: () => void };

/** The answers that do not fit in the item's row, which is where their keys are bound. */
export function NeedChoices({ need: { kind, operation, approval }, onAnswer, onNote }: Props) {
  const seen = useSeen(approval?.id ?? null);
  const other = approval && waysToAllow(approval)[1];
  const refusal = OTHER_REFUSALS[kind];
  const reviewed = kind === "review" || kind === "feedback";
  const allow = () => {
    onAnswer();
    if (other) answer(approval, other.given).catch(report);
  };
  return (
    <div className="choices v">
      {other && (
        <Button hint="shift+y" needs="decide" disabled={!seen} onClick={allow}>
          {other.words}
        </Button>
      )}
      {refusal && (
        <Button hint="shift+n" needs="decide" onClick={onNote}>
          {refusal.words}
        </Button>
      )}
      {reviewed && (
        <Button hint="enter" onClick={() => go({ screen: "review", operation: operation.id })}>
          Open the review
        </Button>
      )}
      <Button hint={reviewed ? undefined : "enter"} onClick={() => go({ screen: "run", operation: operation.id })}>
        Open the run
      </Button>
    </div>
  );
}
