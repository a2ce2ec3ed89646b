import type { Answer, Approval, Operation } from "@contracts";
import { useState } from "react";
import { BudgetCard } from "../budget/BudgetStop";
import { Button, ErrorPanel, Icon, Scroll, Since } from "../kit";
import { agentOf, kindOf, useAction } from "../state";
import { answer, grantOf, OTHER_REFUSALS, waysToAllow, wish } from "./answer";
import { Questions } from "./Questions";
import { Refusal } from "./Refusal";
import { Request } from "./Request";
import { useSeen } from "./seen";

type Props = {
  approval: Approval;
  operation: Operation /** How many more wait behind it. */;
  others: number;
  /** Whether the keyboard answers it. */
  keyed: boolean;
};

/** A request, answered on its run's screen. */
export function RequestCard(props: Props) {
  const { subject } = props.approval;
  return subject.kind === "budget" ? <BudgetCard {...props} subject={subject} /> : <AgentRequest {...props} />;
}

const LABELS: Record<string, string> = {
  permission: "Permission request",
  question: "Question",
  handoff: "Handoff to approve",
  step: "Decision",
  plan: "Plan to approve",
};

const REFUSALS: Record<string, string> = { permission: "Deny", handoff: "Send back", step: "Reject", plan: "Revise" };

function AgentRequest({ approval, operation, others, keyed }: Props) {
  const { subject, reason } = approval;
  const kind = kindOf(approval);
  const [refusing, refuse] = useState<"note" | "outright" | null>(null);
  const { run, busy, error } = useAction();
  const give = (given: Answer) => () => run(() => answer(approval, given));
  const unready = !useSeen(approval.id) || busy;
  const [usual, other] = waysToAllow(approval);
  const refusal = OTHER_REFUSALS[kind];
  const key = (chord: string) => (keyed ? chord : undefined);
  return (
    <section className="asking v" aria-label={LABELS[kind]}>
      <div className="h">
        <Icon name="blocked" tone="attention" />
        <b className="cut">
          {agentOf(operation)} {wish(subject)}
        </b>
        {operation.parent && <span className="cut sm t2">{operation.title}</span>}
        <span className="end sm t2">
          {others > 0 && `${others} more after this. `}Waiting{" "}
          <code>
            <Since at={approval.opened_at} />
          </code>
        </span>
      </div>
      <Scroll className="v">
        <Request approval={approval} worktree={operation.worktree} />
        {reason && (
          <p className="quote sm t2 prose">
            {reason} <span className="t3">(its word, not verified)</span>
          </p>
        )}
        {subject.kind === "question" && <Questions approval={approval} questions={subject.questions} keyed={keyed} />}
      </Scroll>
      <ErrorPanel error={error} />
      {refusing && <Refusal approval={approval} outright={refusing === "outright"} onClose={() => refuse(null)} />}
      {kind !== "question" && !refusing && (
        <div className="h wrap right">
          {refusal && (
            <Button
              variant="quiet"
              keys={key("shift+n")}
              needs="decide"
              onClick={() => refuse(refusal.outright ? "outright" : "note")}
            >
              {refusal.words}
            </Button>
          )}
          <Button
            keys={key("n")}
            needs="decide"
            disabled={busy}
            onClick={kind === "permission" ? give({ kind: "deny", reason: null }) : () => refuse("note")}
          >
            {REFUSALS[kind]}
          </Button>
          {other && (
            <Button
              keys={key("shift+y")}
              title={grantOf(approval)}
              needs="decide"
              disabled={unready}
              onClick={give(other.given)}
            >
              {other.words}
            </Button>
          )}
          <Button variant="primary" keys={key("y")} needs="decide" disabled={unready} onClick={give(usual.given)}>
            {usual.words}
          </Button>
        </div>
      )}
    </section>
  );
}
