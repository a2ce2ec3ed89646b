// What can be asked of a run, for the screens and the palette that offer it. The supervisor has the last word.

import type { Operation } from "@contracts";
import { call } from "../host";
import { announce, type Contest, isActive, isMoving, isUndecided, visitOf } from "../state";

export const canPause = (run: Operation) => isMoving(run.status) && run.status !== "landing" && !isUndecided(run);

export const canResume = ({ status }: Operation) => ["paused", "interrupted", "failed", "cancelled"].includes(status);

export const canArchive = (run: Pick<Operation, "status"> & Contest & { archived: unknown }) =>
  !run.archived && !isMoving(run.status) && run.status !== "blocked" && !isUndecided(run);

/** A full pool or a lack of memory cannot be waved away. */
export const canStartNow = ({ waiting }: Operation) => waiting?.kind === "after" || waiting?.kind === "account";

const isOpen = (run: Operation) => run.status !== "landed" && run.status !== "landing" && !isUndecided(run);

/** A factory's command, gate, human and parallel steps have no agent to replace. */
export const canHandOver = (run: Operation) => isOpen(run) && (visitOf(run)?.kind ?? "agent") === "agent";

export const canRetryStep = (run: Operation) => isOpen(run) && !!run.flow?.visits.length;

export const canLearnFrom = (run: Operation) => !isActive(run.status) && !run.purpose && !isUndecided(run);

export const pause = (operation: string) => call("operation.pause", { operation });

export const resume = (operation: string) => call("operation.resume", { operation });

export const interrupt = (operation: string) => call("operation.halt", { operation, halt: "interrupt" });

export const startNow = (operation: string) => call("operation.schedule", { operation, now: true });

export const choose = (operation: string, entrant: string) => call("operation.choose", { operation, entrant });

export async function archive(operation: string) {
  const { title } = await call("operation.archive", { operation });
  announce(`Archived “${title}”. It is under Archived in Runs.`);
}

export async function restore(operation: string) {
  const { title } = await call("operation.restore", { operation });
  announce(`Restored “${title}”`);
}

const LEVELS = [
  ["10", "High"],
  ["0", "Normal"],
  ["-10", "Low"],
] as const;

/** The CLI can give any number. */
export const prioritiesWith = (priority: number): readonly (readonly [string, string])[] =>
  LEVELS.some(([level]) => level === String(priority)) ? LEVELS : [[String(priority), String(priority)], ...LEVELS];
