// Only a command center may call these.

import type { ApiError, OperationId } from "@contracts";
import { shell } from "./invoke";

export function listHosts(): Promise<string[]> {
  return shell("list_hosts");
}

/** Fails with ssh's reason, or remembers the host and loads new pages. Null is this machine. */
export function switchMachine(host: string | null): Promise<void> {
  return shell("switch_machine", { host });
}

export function forgetHost(host: string): Promise<void> {
  return shell("forget_host", { host });
}

export interface Outdated {
  supervisor: string;
  app: string;
  /** Runs that a restart would interrupt. */
  working: number;
  /** A restart has been asked for. */
  pending: boolean;
}

/** Null unless the supervisor is of an earlier release than the app. Works whatever protocol it speaks. */
export function outdated(): Promise<Outdated | null> {
  return shell("outdated");
}

export interface Restarted {
  from: string;
  to: string;
  resumed: OperationId[];
  /** Why other runs were left interrupted. */
  left: ApiError[];
}

/** Null if it was called off, or somebody else has done it. */
export function restart(now: boolean): Promise<Restarted | null> {
  return shell("restart", { now });
}

export function callOffRestart(): Promise<void> {
  return shell("call_off_restart");
}
