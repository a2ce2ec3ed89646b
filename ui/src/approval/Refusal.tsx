import type { Approval } from "@contracts";
import { Confirm } from "../kit";
import { answer } from "./answer";
import { Note } from "./Note";

type Props = {
  approval: Approval;
  /** A handoff is not sent back, and its step fails. */
  outright: boolean;
  onAnswer?: () => void;
  onClose: () => void;
};

const WORDS: Record<string, { label: string; verb: string; required?: boolean }> = {
  // With no reason, the step would fail.
  handoff: { label: "What should change?", verb: "Send back", required: true },
  step: { label: "Reason for the next agent", verb: "Reject" },
};

/** The second step of saying no to a request. */
export function Refusal({ approval, outright, onAnswer, onClose }: Props) {
  const deny = (reason: string | null) => {
    onAnswer?.();
    return answer(approval, { kind: "deny", reason });
  };
  if (outright)
    return (
      <Confirm
        boxed
        says="Refuse this handoff and fail its step? The factory goes on as after any failure there. The worktree is kept."
        yes="Fail the step"
        no="Keep it"
        act={() => deny(null)}
        onClose={onClose}
      />
    );
  const words = WORDS[approval.subject.kind] ?? { label: "Reason for the agent", verb: "Deny" };
  return <Note {...words} send={deny} onClose={onClose} />;
}
