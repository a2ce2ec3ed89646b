import type { Edge, StepKind, Tool } from "@contracts";
import { roleName } from "../state";

export const KINDS: Record<StepKind, string> = {
  agent: "Agent",
  command: "Command",
  gate: "Gate",
  human: "You",
  parallel: "Branches",
  land: "Land",
};

/** How a run came to a step, where that is worth saying. */
export const EDGES: Partial<Record<Edge, string>> = {
  loop: "Looped back",
  failure: "After a failure",
  reopened: "Taken again",
};

export const actorOf = ({ role, kind }: { role: string | null; kind: StepKind }) =>
  role ? roleName(role) : KINDS[kind];

export const accessOf = (tools: Tool[]) =>
  [
    tools.includes("edit") ? "Edits" : "Read-only",
    !tools.includes("network") && "no network",
    tools.includes("subtask") && "may start sub-tasks",
  ]
    .filter(Boolean)
    .join(", ");

/** Who takes a step, unless its name says so already. */
export function besides(step: string, taker: Parameters<typeof actorOf>[0]) {
  return actorOf(taker).toLowerCase() === step ? null : actorOf(taker);
}
