// What waits for a person, across all workspaces.

import type { Approval, Gauge, Operation } from "@contracts";
import { hasFeedback } from "./pull";

export type Need = {
  key: string;
  kind:
    | "permission"
    | "question"
    | "budget"
    | "handoff"
    | "step"
    | "plan"
    | "review"
    | "feedback"
    | "interrupted"
    | "failed"
    | "silent"
    | "nearing";
  operation: Operation;
  approval?: Approval;
  /** The limit that is near. */
  gauge?: Gauge;
  since: number;
};

const FAILURE_SHOWN_MS = 24 * 60 * 60 * 1000;

/** An agent's open requests. A landing is asked for by the run's status instead. */
export const requestsOf = ({ approvals }: Operation) => approvals.filter(({ subject }) => subject.kind !== "landing");

export const kindOf = ({ subject: { kind } }: Approval) =>
  kind === "question" || kind === "budget" || kind === "handoff" || kind === "step" || kind === "plan"
    ? kind
    : "permission";

/** The limits that a working agent has been warned of. */
export const nearingOf = ({ status, nearing }: Operation) => (status === "running" && nearing) || [];

/** Things to know of a working agent. They ask nothing, and go by themselves. */
function flagsOf(operation: Operation): Need[] {
  const { id, status, status_at, silent_since, workspace } = operation;
  if (operation.purpose) return [];
  const nearing = nearingOf(operation).map((gauge): Need => {
    // The limit of a day or a workspace is one matter, however many runs it concerns.
    const owner = { day: "", workspace, team: operation.team, run: id, instance: id, step: id }[gauge.scope];
    return { key: `${owner}:${gauge.scope}:${gauge.measure}`, kind: "nearing", operation, gauge, since: status_at };
  });
  if (status !== "running" || !silent_since) return nearing;
  return [{ key: `${id}:silent:${silent_since}`, kind: "silent", operation, since: silent_since }, ...nearing];
}

function needsOfOne(operation: Operation, now: number): Need[] {
  const { id, status, status_at: since } = operation;
  if (hasFeedback(operation)) return [{ key: `${id}:feedback:${since}`, kind: "feedback", operation, since }];
  if (operation.archived) return [];
  // It waits for its rivals, and its best-of-N run comes to review in its stead.
  if (operation.competing && status === "review") return [];
  if (status === "review" || status === "interrupted" || (status === "failed" && now - since < FAILURE_SHOWN_MS)) {
    // How a branch or an errand comes to rest is the business of whatever started it.
    return operation.purpose ? [] : [{ key: `${id}:${status}:${since}`, kind: status, operation, since }];
  }
  return requestsOf(operation).map((approval) => ({
    key: approval.id,
    kind: kindOf(approval),
    operation,
    approval,
    since: approval.opened_at,
  }));
}

/** Oldest first, so that an arrival never moves the row that a person is about to answer. Flags come last. */
export function needsOf(operations: Iterable<Operation>, dismissed: string[], now: number): Need[] {
  const all = [...operations];
  const oldest = (a: Need, b: Need) => a.since - b.since;
  const asked = all.flatMap((operation) => needsOfOne(operation, now)).filter(({ key }) => !dismissed.includes(key));
  const flags = new Map(all.flatMap(flagsOf).map((flag) => [flag.key, flag]));
  return [...asked.sort(oldest), ...[...flags.values()].sort(oldest)];
}
