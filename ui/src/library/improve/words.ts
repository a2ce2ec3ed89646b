import type { Improvement, ImprovementStatus, Label, Passage, Proposer, Shift } from "@contracts";
import type { Look } from "../../kit";

export const PROGRESS: Record<ImprovementStatus, Look> = {
  proposing: { icon: "running", tone: "active", word: "Being written" },
  needs_consent: { icon: "blocked", tone: "attention", word: "Waits for your go-ahead" },
  replaying: { icon: "verifying", tone: "active", word: "Replaying" },
  ready: { icon: "review", tone: "attention", word: "Ready to promote" },
  refused: { icon: "failed", tone: "fail", word: "Refused" },
  promoted: { icon: "landed", tone: "pass", word: "Promoted" },
  rolled_back: { icon: "loop", tone: "t3", word: "Rolled back" },
  lapsed: { icon: "unknown", tone: "t3", word: "Lapsed" },
  discarded: { icon: "cancelled", tone: "t3", word: "Discarded" },
  failed: { icon: "failed", tone: "fail", word: "Failed" },
};

export const LABELS: Record<Label, string> = { good: "Good", bad: "Bad", ignored: "Ignored" };

export const LABELLED: Record<Label, string> = {
  good: "It should be able to land.",
  bad: "The gate should stop it.",
  ignored: "It is left out of every replay.",
};

export const PASSAGES: Record<Passage, string> = {
  unfinished: "Unfinished",
  stopped: "Rejected",
  held: "Left to a person",
  passed: "Passes unasked",
};

/** The gravest first. */
export const SHIFTS: Record<Shift, Look> = {
  unsafe: { icon: "failed", tone: "fail", word: "Turned unsafe" },
  worse: { icon: "flag", tone: "fail", word: "Worse" },
  better: { icon: "passed", tone: "pass", word: "Better" },
  differs: { icon: "arrow", tone: "t2", word: "Differs" },
  same: { icon: "minus", tone: "t3", word: "Same" },
};

export const PROPOSERS: Record<Proposer, string> = {
  person: "A person",
  agent: "An agent",
  change: "A change in review",
};

export const titleOf = ({ factory }: Improvement) => (factory === null ? "Gate policy" : `Factory ${factory}`);
