// What a factory's run has done so far, read from its visits.

import type { Child, Factory, FactoryStep, Flow, Operation, Usage, Visit } from "@contracts";
import { costOf, totalCost } from "../kit/format";
import { type Look, STATUS } from "../kit/status";

export const UNREACHED: Look = { ...STATUS.queued, word: "Not reached" };

const ENDS: Record<NonNullable<Visit["outcome"]>, Look> = {
  success: { ...STATUS.completed, word: "Done" },
  failure: STATUS.failed,
  abandoned: { ...STATUS.cancelled, word: "Abandoned" },
};

/** A review that asks for changes has done its job, so it does not look like a fault. */
const SENT_BACK: Look = { icon: "loop", tone: "t2", word: "Sent back" };

export function lookOfVisit({ status, flow }: Operation, visit: Visit): Look {
  if (!visit.outcome) return status === "blocked" ? { ...STATUS.blocked, word: "Waiting for you" } : STATUS[status];
  const next = flow?.visits[flow.visits.indexOf(visit) + 1];
  return visit.outcome === "failure" && next?.edge === "loop" ? SENT_BACK : ENDS[visit.outcome];
}

/** The steps taken, each once, and then those that success would lead to. */
export function pathOf({ steps }: Factory, { visits }: Flow): FactoryStep[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const path = new Set(visits.flatMap(({ step }) => byId.get(step) ?? []));
  const ahead = new Set<FactoryStep>();
  let next = byId.get(visits.at(-1)?.step ?? "") ?? steps[0];
  while (next && !ahead.has(next)) {
    ahead.add(next);
    next = byId.get(next.on_success ?? "");
  }
  return [...new Set([...path, ...ahead])];
}

/** Of a parallel step. */
export function branchesOf({ children }: Operation, { branches }: Visit): Child[] {
  return children.filter(({ operation }) => branches.includes(operation));
}

/** What these visits cost, with their branches. Null if no agent worked in them. */
export function costOfVisits(operation: Operation, visits: Visit[]): string | null {
  const usages: Usage[] = visits
    .flatMap((visit) => [
      ...operation.instances.filter(({ id }) => visit.instances.includes(id)),
      ...branchesOf(operation, visit),
    ])
    .map(({ usage }) => usage);
  if (usages.length <= 1) return usages[0] ? costOf(usages[0]) : null;
  const unmetered = usages.filter(({ cost_usd }) => cost_usd === null);
  return totalCost({
    usd: usages.reduce((sum, { cost_usd }) => sum + (cost_usd ?? 0), 0),
    estimated_usd: unmetered.reduce((sum, { estimated_usd }) => sum + (estimated_usd ?? 0), 0),
    unpriced: unmetered.filter(({ estimated_usd }) => estimated_usd === null).length,
  });
}

/** Every handoff that its agents made, the rejected ones too. */
export const handoffsOf = ({ handoffs }: Operation, visit: Visit) =>
  handoffs.filter(({ id, instance }) => id === visit.handoff || visit.instances.includes(instance));
