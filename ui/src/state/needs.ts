// What waits for a person, across all workspaces.

import type { Approval, Operation } from "@contracts";

export type Need = {
  key: string;
  kind: "permission" | "question" | "review" | "interrupted" | "failed";
  operation: Operation;
  approval?: Approval;
  since: number;
};

const FAILURE_SHOWN_MS = 24 * 60 * 60 * 1000;

/** An agent's open requests. A landing is asked for by the run's status instead. */
export const requestsOf = ({ approvals }: Operation) => approvals.filter(({ subject }) => subject.kind !== "landing");

function needsOfOne(operation: Operation, now: number): Need[] {
  const { id, status, status_at: since } = operation;
  if (status === "review" || status === "interrupted" || (status === "failed" && now - since < FAILURE_SHOWN_MS)) {
    return [{ key: `${id}:${status}:${since}`, kind: status, operation, since }];
  }
  return requestsOf(operation).map((approval) => ({
    key: approval.id,
    kind: approval.subject.kind === "question" ? "question" : "permission",
    operation,
    approval,
    since: approval.opened_at,
  }));
}

/** Oldest first, so that an arrival never moves the row that a person is about to answer. */
export function needsOf(operations: Iterable<Operation>, dismissed: string[], now: number): Need[] {
  return [...operations]
    .flatMap((operation) => needsOfOne(operation, now))
    .filter(({ key }) => !dismissed.includes(key))
    .sort((a, b) => a.since - b.since);
}
