// A run that was stopped at a limit, and the ways on from there.

import type { Approval, Operation, Subject } from "@contracts";
import { type ReactNode, useState } from "react";
import { answer } from "../approval/answer";
import { useSeen } from "../approval/seen";
import { call } from "../host";
import { Button, Confirm, ErrorPanel, Icon, Since } from "../kit";
import { agentOf, useAction } from "../state";
import { spendChanged } from "../state/spend";
import { GaugeView } from "./GaugeView";
import { Raise } from "./Raise";
import { inWords } from "./words";

export type Spent = Extract<Subject, { kind: "budget" }>;

export const STOP_FOR_GOOD = {
  says: "Stop this run here? It spends nothing more. Its worktree and checkpoints are kept.",
  yes: "Stop run",
  no: "Keep it",
};

export const raiseAsProposed = (approval: Approval) => answer(approval, { kind: "allow" }).then(spendChanged);

type Props = {
  approval: Approval;
  subject: Spent;
  /** Whether the keyboard answers it. */
  keyed: boolean;
  onAnswer?: () => void;
  /** Further buttons. */
  children?: ReactNode;
};

/** The answers besides yes and no. */
export function OtherAnswers({ approval, subject: { gauge, proposed }, keyed, onAnswer, children }: Props) {
  const [typing, setTyping] = useState(false);
  const { run, busy, error } = useAction();
  const raise = (limit: number) => {
    onAnswer?.();
    return answer(approval, { kind: "raise", limit });
  };
  const verify = () => {
    onAnswer?.();
    return call("operation.verify", { operation: approval.operation });
  };
  if (typing) return <Raise gauge={gauge} first={proposed} send={raise} onClose={() => setTyping(false)} />;
  return (
    <>
      <ErrorPanel error={error} />
      <div className="h wrap right">
        <Button
          variant="quiet"
          keys={keyed ? "v" : undefined}
          needs="control"
          disabled={busy}
          onClick={() => run(verify)}
        >
          Check what is there
        </Button>
        <Button variant="quiet" keys={keyed ? "shift+y" : undefined} needs="decide" onClick={() => setTyping(true)}>
          Another limit
        </Button>
        {children}
      </div>
    </>
  );
}

export const savedAt = ({ changes }: Operation) => {
  const last = changes[0]?.checkpoints.at(-1);
  return last ? `Its work is saved at checkpoint ${last.number}.` : "It had changed nothing yet.";
};

/** On the run's screen. */
export function BudgetCard({ operation, ...props }: Props & { operation: Operation }) {
  const { approval, subject, keyed } = props;
  const [stopping, setStopping] = useState(false);
  const { run, busy, error } = useAction();
  const seen = useSeen(approval.id);
  return (
    <section className="asking v" aria-label="Budget spent">
      <div className="h">
        <Icon name="blocked" tone="attention" />
        <b className="cut">{agentOf(operation)} was stopped at a limit</b>
        <span className="cut sm t2">{savedAt(operation)}</span>
        <span className="end sm t2">
          Waiting{" "}
          <code>
            <Since at={approval.opened_at} />
          </code>
        </span>
      </div>
      <GaugeView gauge={subject.gauge} />
      <ErrorPanel error={error} />
      {stopping ? (
        <Confirm
          boxed
          {...STOP_FOR_GOOD}
          act={() => answer(approval, { kind: "deny", reason: null })}
          onClose={() => setStopping(false)}
        />
      ) : (
        <OtherAnswers {...props}>
          <Button keys={keyed ? "n" : undefined} needs="decide" onClick={() => setStopping(true)}>
            Stop
          </Button>
          <Button
            variant="primary"
            keys={keyed ? "y" : undefined}
            needs="decide"
            disabled={busy || !seen}
            onClick={() => run(() => raiseAsProposed(approval))}
          >
            Raise to {inWords(subject.gauge.measure, subject.proposed)}
          </Button>
        </OtherAnswers>
      )}
    </section>
  );
}
