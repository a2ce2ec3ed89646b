// Runs that land by pull request.

import type { CiCheck, Operation, PullRequest, Remark } from "@contracts";

export const pullOf = ({ upstream }: Operation) => upstream?.pull ?? null;

/** Whether nobody has dealt with it yet. A pass and an approval ask for nothing. */
export const isNew = (item: CiCheck | Remark) =>
  !item.sent && ("status" in item ? item.status === "failed" : item.kind !== "approved");

export const newsOf = ({ checks, comments }: PullRequest) => [...checks, ...comments].filter(isNew);

/** Whether its pull request has failures, comments or conflicts that wait for a person. */
export function hasFeedback(operation: Operation) {
  const pull = operation.status === "proposed" && pullOf(operation);
  return !!pull && (pull.conflicts || newsOf(pull).length > 0);
}
