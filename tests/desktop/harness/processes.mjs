import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { until } from "./wait.mjs";

/** Runs a program to its end, and returns what it printed. */
export async function output(program, args, options = {}) {
  const { stdout } = await promisify(execFile)(program, args, { maxBuffer: 1 << 28, ...options });
  return stdout.trim();
}

/** A file about a process; empty once the process has gone. */
export function about(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

const stat = (pid) => about(pid, "stat").split(") ").at(-1).split(" ");

export function children(parent) {
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  return pids.filter((pid) => Number(stat(pid)[1]) === parent);
}

export function descendants(pid) {
  return children(pid).flatMap((child) => [child, ...descendants(child)]);
}

export const alive = (pid) => !["", "Z"].includes(stat(pid)[0]);

export async function end(pid, signal = "SIGTERM") {
  if (alive(pid)) process.kill(pid, signal);
  await until(`process ${pid} to end`, () => !alive(pid));
}
