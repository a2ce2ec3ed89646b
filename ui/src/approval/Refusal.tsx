import type { Approval } from "@contracts";
import { Confirm } from "../kit";
import { answer } from "./answer";
import { Note } from "./Note";

type Props = {
  approval: Approval;
  /** Nothing is sent back: a handoff's step fails, and a plan's run is cancelled. */
  outright: boolean;
  onAnswer?: () => void;
  onClose: () => void;
};

const WORDS: Record<string, { label: string; verb: string; required?: boolean }> = {
  // With no reason, the step would fail, or the run be cancelled.
  handoff: { label: "What should change?", verb: "Send back", required: true },
  plan: { label: "What should change in the plan?", verb: "Revise", required: true },
  step: { label: "Reason for the next agent", verb: "Reject" },
};

const FAIL = {
  says: "Refuse this handoff and fail its step? The factory goes on as after any failure there. The worktree is kept.",
  yes: "Fail the step",
};

const CANCEL = { says: "Turn this plan down and cancel the run? You can resume it later.", yes: "Cancel run" };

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
        {...(approval.subject.kind === "plan" ? CANCEL : FAIL)}
        no="Keep it"
        act={() => deny(null)}
        onClose={onClose}
      />
    );
  const words = WORDS[approval.subject.kind] ?? { label: "Reason for the agent", verb: "Deny" };
  return <Note {...words} send={deny} onClose={onClose} />;
}
