import type { Factory, FactoryStep, StepKind, Tool } from "@contracts";
import type { IconName } from "../kit";

export const KINDS: Record<StepKind, { word: string; icon: IconName; does: string }> = {
  agent: { word: "Agent", icon: "agent", does: "An agent plays a role, and ends with a handoff." },
  command: { word: "Command", icon: "terminal", does: "Runs in the worktree, inside the sandbox. Exit 0 is success." },
  gate: { word: "Gate", icon: "gate", does: "Checks the merged tree. It fails on what an agent can repair." },
  human: { word: "Human", icon: "human", does: "Waits in Needs you until a person answers." },
  parallel: { word: "Parallel", icon: "branch", does: "Each branch has its own worktree. They merge at the join." },
  land: { word: "Land", icon: "landing", does: "Lands the change." },
};

export const TOOLS: Record<Tool, string> = {
  edit: "Edit files",
  network: "Use the network",
  ask: "Ask you questions",
  subtask: "Start sub-tasks",
  command: "Run command steps",
};

/** Those that a role can be granted. */
export const ROLE_TOOLS: Tool[] = ["edit", "network", "ask", "subtask"];

export const USUAL_TOOLS: Tool[] = ["edit", "network", "ask"];

/** What a step does, in one line. */
export function summaryOf({ roles }: Pick<Factory, "roles">, step: FactoryStep): string {
  if (step.kind === "command") return step.run || "No command yet";
  if (step.kind === "gate") return step.expect_failure ? "A check must newly fail" : "Checks the merged tree";
  if (step.kind === "human") return step.prompt.split("\n")[0] || "Waits for you";
  if (step.kind === "parallel") {
    if (step.for_each_task) return "A branch for each task";
    return step.branches.length === 1 ? "1 branch" : `${step.branches.length} branches`;
  }
  const role = roles.find(({ name }) => name === step.role);
  const edits = role?.tools.includes("edit") && (step.tools?.includes("edit") ?? true);
  return [step.role ?? "No role yet", role?.profile, role && !edits && "read-only", step.approve && "you approve"]
    .filter(Boolean)
    .join(", ");
}

export function joinOf({ join, quorum }: FactoryStep): string {
  if (join === "quorum") return `${quorum ?? "?"} succeed`;
  return join === "first" ? "First success" : "All succeed";
}
