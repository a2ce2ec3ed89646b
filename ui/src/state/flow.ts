// Runs of a factory, and runs that work for another.

import type { Operation, Purpose, Visit } from "@contracts";

export const PURPOSES: Record<Purpose, string> = {
  branch: "Branch",
  subtask: "Sub-task",
  errand: "Errand",
  rehearsal: "Rehearsal",
};

/** Roles are stored in lower case, and read as names. */
export const roleName = (role: string) => role.charAt(0).toUpperCase() + role.slice(1);

/** The step that is under way. */
export function visitOf({ flow }: Operation): Visit | undefined {
  const last = flow?.visits.at(-1);
  return last?.outcome ? undefined : last;
}

/** Who is at work: in a factory the role, or between agents the factory itself. */
export function agentOf(operation: Operation): string {
  const role = visitOf(operation)?.role;
  return role ? roleName(role) : (operation.flow?.factory ?? operation.profile);
}

/** Who was at work then. */
export function speakerAt({ flow, instances, profile }: Operation, at: number): string {
  const visit = flow?.visits.findLast(({ started_at }) => started_at <= at);
  if (visit) return visit.role ? roleName(visit.role) : visit.step;
  return instances.findLast(({ started_at }) => started_at <= at)?.profile ?? profile;
}

/** Its change waits for a person's decision, as that of a branch, a rehearsal or an entrant never does. */
export const awaitsReview = ({ status, archived, competing, purpose }: Operation) =>
  status === "review" && !archived && !competing && !purpose;
