import type { Spend, Usage } from "@contracts";

const pad = (value: number) => String(value).padStart(2, "0");

/** Such as "0.4s", "48s", "3m 02s" or "2h 05m". */
export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 10) return `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${pad(seconds % 60)}s` : `${Math.floor(minutes / 60)}h ${pad(minutes % 60)}m`;
}

/** The largest unit alone: "12s", "24m", "3h" or "9d". */
export function age(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 86400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86400)}d`;
}

export function clock(at: number): string {
  const date = new Date(at);
  return `${pad(date.getHours())}:${pad(date.getMinutes())}`;
}

/** The time, with the date unless it is today's. */
export function moment(at: number): string {
  const date = new Date(at);
  if (date.toDateString() === new Date().toDateString()) return clock(at);
  return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())} ${clock(at)}`;
}

/** Unknown is not zero, and neither is a fraction of a cent. */
export function cost(usd: number | null): string {
  if (usd === null) return "unknown";
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

/** An estimate from the price table starts with ~. */
export const costOf = ({ cost_usd, estimated_usd }: Usage) =>
  cost_usd === null && estimated_usd !== null ? `~${cost(estimated_usd)}` : cost(cost_usd);

/** A sum that leaves out unknown costs starts with ≥, and one that holds an estimate with ~. */
export function totalCost({ usd, estimated_usd, unpriced }: Pick<Spend, "usd" | "estimated_usd" | "unpriced">): string {
  const sum = usd + estimated_usd;
  const about = estimated_usd > 0 ? "~" : "";
  if (unpriced === 0) return about + cost(sum);
  const cents = Math.floor(sum * 100 + 1e-9);
  return cents === 0 ? cost(null) : `≥ ${about}$${(cents / 100).toFixed(2)}`;
}

export const count = (value: number) => value.toLocaleString("en");

export const plural = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export function bytes(size: number): string {
  if (size < 1024) return `${size} B`;
  const power = Math.min(4, Math.floor(Math.log2(size) / 10));
  return `${(size / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB`;
}

/** Enough of a run's id to type at the CLI, or of a git object's. */
export const shortId = (id: string) => id.slice(0, 7);
