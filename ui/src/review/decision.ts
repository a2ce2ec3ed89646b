// What a review offers a person. The supervisor decides; this only avoids offering what it would refuse.

import type { CheckRun, Look, Oid, Operation, Verdict } from "@contracts";

export type Offer =
  | { kind: "none" | "verify" | "final" | "unlandable" | "proposed" }
  | { kind: "choose"; contest: string }
  | { kind: "land"; checkpoint: Oid | null }
  | { kind: "approve"; checkpoint: Oid | null; override: boolean; promote: boolean };

/** There is no merged tree, so nobody can approve one. */
export const conflicts = ({ reasons }: Verdict) => reasons.some(({ key }) => key === "merge_conflict");

/** An offer's `checkpoint` is null until the diff on screen is the one that the verdict is about. */
export function offerOf(operation: Operation, onScreen: Oid | null, inTerminal: boolean): Offer {
  const { status, verdict, changes, competing, entrant_of } = operation;
  if (operation.purpose) return { kind: "unlandable" };
  if (status === "running" && inTerminal) return { kind: "verify" };
  if (["interrupted", "failed", "cancelled"].includes(status)) return { kind: "verify" };
  if (status === "proposed") return { kind: "proposed" };
  if (status !== "review") return { kind: "none" };
  if (competing && entrant_of) return { kind: "choose", contest: entrant_of };
  if (!verdict || conflicts(verdict)) return { kind: "verify" };
  if (verdict.decision === "reject" && verdict.is_final) return { kind: "final" };
  const checkpoint = onScreen === verdict.checkpoint ? onScreen : null;
  if (verdict.decision === "commit" || changes[0]?.consent) return { kind: "land", checkpoint };
  return { kind: "approve", checkpoint, override: verdict.decision === "reject", promote: verdict.risk === "L4" };
}

export const canSendBack = ({ status }: Operation) => status !== "landed" && status !== "landing";

/** The latest look at anything but what is on screen, so that looking now does not erase what is new. */
export function baselineOf(onScreen: Oid | null, ...looks: (Look | null)[]): Look | null {
  return looks.find((look) => look && look.checkpoint !== onScreen) ?? null;
}

/** While the gate works, its progress; afterwards, what the verdict rests on. */
export function checksOf({ status, verdict, changes }: Operation): CheckRun[] {
  const gating = status === "verifying" || status === "landing";
  return (gating ? undefined : verdict?.checks) ?? changes[0]?.checks ?? [];
}

export const checkKey = ({ kind, name }: CheckRun) => `${kind}:${name}`;
