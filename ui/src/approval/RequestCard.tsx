import type { Answer, Approval, Operation } from "@contracts";
import { useState } from "react";
import { BudgetCard } from "../budget/BudgetStop";
import { Button, ErrorPanel, Icon, Scroll, Since } from "../kit";
import { useAction } from "../state";
import { answer, grantOf, wish } from "./answer";
import { Note } from "./Note";
import { Questions } from "./Questions";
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

function AgentRequest({ approval, operation, others, keyed }: Props) {
  const { subject, reason } = approval;
  const [noting, setNoting] = useState(false);
  const { run, busy, error } = useAction();
  const give = (given: Answer) => () => run(() => answer(approval, given));
  const unready = !useSeen(approval.id) || busy;
  const key = (chord: string) => (keyed ? chord : undefined);
  return (
    <section className="asking v" aria-label={subject.kind === "question" ? "Question" : "Permission request"}>
      <div className="h">
        <Icon name="blocked" tone="attention" />
        <b className="cut">
          {operation.profile} {wish(subject)}
        </b>
        <span className="end sm t2">
          {others > 0 && `${others} more after this. `}Waiting{" "}
          <code>
            <Since at={approval.opened_at} />
          </code>
        </span>
      </div>
      <Scroll className="v">
        <Request subject={subject} worktree={operation.worktree} />
        {reason && (
          <p className="quote sm t2 prose">
            {reason} <span className="t3">(its word, not verified)</span>
          </p>
        )}
        {subject.kind === "question" && <Questions approval={approval} questions={subject.questions} keyed={keyed} />}
      </Scroll>
      <ErrorPanel error={error} />
      {noting && (
        <Note
          label="Reason for the agent"
          verb="Deny"
          send={(note) => answer(approval, { kind: "deny", reason: note })}
          onClose={() => setNoting(false)}
        />
      )}
      {subject.kind !== "question" && !noting && (
        <div className="h wrap right">
          <Button variant="quiet" keys={key("shift+n")} needs="decide" onClick={() => setNoting(true)}>
            Deny with a note
          </Button>
          <Button keys={key("n")} needs="decide" disabled={busy} onClick={give({ kind: "deny", reason: null })}>
            Deny
          </Button>
          <Button
            keys={key("shift+y")}
            title={grantOf(subject)}
            needs="decide"
            disabled={unready}
            onClick={give({ kind: "allow_for_run" })}
          >
            Allow for this run
          </Button>
          <Button variant="primary" keys={key("y")} needs="decide" disabled={unready} onClick={give({ kind: "allow" })}>
            Allow once
          </Button>
        </div>
      )}
    </section>
  );
}
