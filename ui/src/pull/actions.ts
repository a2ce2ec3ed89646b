import type { Operation } from "@contracts";
import { call } from "../host";
import { announce, isActive, isSettled, newsOf, pullOf } from "../state";

export const canSync = (run: Operation) =>
  !isActive(run.status) && !isSettled(run) && !!run.changes[0]?.prepared && !run.purpose && !run.competing;

export async function sync(operation: string) {
  const { title } = await call("operation.sync", { operation });
  announce(`Synced “${title}”`);
}

/** What one click sends. The words of somebody outside the repository go only one by one. */
export function sendable(operation: Operation): string[] {
  const pull = pullOf(operation);
  return pull ? newsOf(pull).flatMap((item) => ("member" in item && !item.member ? [] : item.id)) : [];
}

/** It names its items, so that nothing that has arrived since they were shown goes with them. */
export async function sendBack(operation: string, items: string[], note: string | null = null) {
  await call("pull.send_back", { operation, items, note });
  announce("Sent to the agent");
}
