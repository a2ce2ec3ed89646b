// The status vocabulary. Colour never stands alone: each state has a glyph and a word.

import type { CheckStatus, Decision, DiffStat, InstanceStatus, Operation, Risk, Status } from "@contracts";
import { hasFeedback } from "../state/pull";
import { count } from "./format";
import { Icon, type IconName, type Tone } from "./Icon";

export type Look = { icon: IconName; tone: Tone; word: string };

const look = (icon: IconName, tone: Tone, word: string): Look => ({ icon, tone, word });

export const STATUS: Record<Status, Look> = {
  queued: look("queued", "t3", "Queued"),
  running: look("running", "active", "Running"),
  blocked: look("blocked", "attention", "Blocked"),
  verifying: look("verifying", "active", "Verifying"),
  review: look("review", "attention", "Review"),
  landing: look("landing", "active", "Landing"),
  proposed: look("proposed", "active", "Proposed"),
  landed: look("landed", "pass", "Landed"),
  completed: look("passed", "pass", "Completed"),
  failed: look("failed", "fail", "Failed"),
  cancelled: look("cancelled", "t3", "Cancelled"),
  interrupted: look("interrupted", "attention", "Interrupted"),
  paused: look("paused", "t3", "Paused"),
};

/** An entrant waits for its rivals and a branch for its run, not for a person. */
export const FINISHED = look("passed", "t2", "Finished");

/** Its pull request has failures, comments or conflicts. */
export const FEEDBACK = look("review", "attention", "Feedback");

const ARCHIVED = look("archive", "t3", "Archived");

/** An archived run needs nobody, so it does not look as if it did. One that has landed still says so. */
export function lookOf(operation: Operation) {
  const { status, archived, competing, purpose } = operation;
  if (status === "proposed") return hasFeedback(operation) ? FEEDBACK : STATUS.proposed;
  if (archived && STATUS[status].tone !== "pass") return ARCHIVED;
  return (competing || purpose) && status === "review" ? FINISHED : STATUS[status];
}

export const INSTANCE: Record<InstanceStatus, Look> = {
  ...STATUS,
  starting: look("queued", "t3", "Starting"),
  lost: look("unknown", "t3", "Lost"),
};

export const CHECK: Record<CheckStatus, Look> = {
  pending: look("queued", "t3", "Waiting"),
  running: STATUS.running,
  passed: look("passed", "pass", "Passed"),
  failed: STATUS.failed,
  failing_on_target: look("inherited", "t2", "Already failing on the target"),
  timed_out: look("failed", "fail", "Timed out"),
  flaky: look("flaky", "attention", "Flaky"),
  not_run: look("unknown", "t3", "Not run"),
  skipped: look("skipped", "t3", "Skipped"),
  deferred: look("clock", "t3", "Runs at landing"),
};

export const DECISION: Record<Decision, Look> = {
  reject: look("failed", "fail", "Rejected"),
  needs_more_info: look("unknown", "attention", "Needs more information"),
  sandbox_only: look("lock", "attention", "Sandbox only"),
  needs_approval: look("review", "attention", "Needs approval"),
  commit: look("passed", "pass", "Ready to land"),
};

/** The glyph alone, named for screen readers. */
export function Glyph({ look }: { look: Look }) {
  return <Icon name={look.icon} tone={look.tone} label={look.word} />;
}

export function State({ look }: { look: Look }) {
  return (
    <span className="h tight t2">
      <Icon name={look.icon} tone={look.tone} />
      {look.word}
    </span>
  );
}

export function StateTag({ look }: { look: Look }) {
  return (
    <span className={`tag ${look.tone}`}>
      <Icon name={look.icon} small />
      {look.word}
    </span>
  );
}

const RISK: Record<Risk, string> = {
  L0: "Nothing, or prose only",
  L1: "Ordinary source and added tests",
  L2: "Dependencies, expected values or a very large diff",
  L3: "What is checked, migrations or protected paths",
  L4: "Reeve’s policy, git hooks or agents’ permissions",
};

export function RiskTag({ risk, long }: { risk: Risk; long?: boolean }) {
  return (
    <span className={`tag ${risk >= "L3" ? "attention" : ""}`} title={RISK[risk]}>
      {long ? `Risk ${risk}` : risk}
    </span>
  );
}

/** Lines added and removed. */
export function Lines({ stat }: { stat: Pick<DiffStat, "added" | "removed"> }) {
  return (
    <code>
      {stat.added > 0 && <span className="pass">+{count(stat.added)}</span>}
      {stat.added > 0 && stat.removed > 0 && " "}
      {stat.removed > 0 && <span className="fail">−{count(stat.removed)}</span>}
    </code>
  );
}

export const PERMISSIONS = [
  ["ask", "Ask before acting"],
  ["smart", "Ask, and remember"],
  ["plan", "Plan first"],
  ["auto", "Act without asking"],
] as const;
