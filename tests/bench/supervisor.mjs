// The supervisor by itself, with no window: against bare git, with a hundred agents, and with a long history.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { about, output, ROOT, until } from "../desktop/harness/index.mjs";
import { Connection } from "../desktop/harness/socket.mjs";
import { median, percentile } from "./measure.mjs";

const FILES = 20_000;
const AGENTS = 100;

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** About 80 MB, packed as a clone is. The gate is manual, so that no check runs between samples. */
async function largeWorkspace(world) {
  const source = (file) =>
    Array.from({ length: 80 }, (_, line) => `export const v${line} = compute("value", ${file}, ${line});\n`);
  const files = Array.from({ length: FILES }, (_, file) => [
    `src/part${file % 400}/file${file}.ts`,
    source(file).join(""),
  ]);
  await output("git", ["config", "--global", "gc.auto", "0"], { env: world.env });
  const path = await world.repository({
    ...Object.fromEntries(files),
    ".reeve/config.toml": '[gate]\nverify = "manual"\n',
  });
  await world.git(path, "gc", "--quiet");
  return world.call("workspace.add", { path });
}

/** Waits for the spare, and for the disk to have written what the last sample left. */
async function quiet(world, workspace, spare) {
  if (spare) await until("the spare worktree", () => existsSync(join(world.home, "tmp/spares", workspace.id, "ready")));
  await output("sync", []);
}

async function keepSpares(world, spare_worktrees) {
  const limits = await world.call("limits.get");
  await world.call("limits.set", { limits: { ...limits, storage: { ...limits.storage, spare_worktrees } } });
}

export async function launch(world, { report, quick }) {
  await keepSpares(world, false);
  const workspace = await largeWorkspace(world);
  for (const [name, spare, atMost] of [
    ["cold", false, 1.15],
    ["from a spare", true, 0.2],
  ]) {
    await keepSpares(world, spare);
    await world.call("workspace.inspect", { workspace: workspace.id });
    const [bare, ours] = [[], []];
    for (let round = 0; round < (quick ? 3 : 7); round++) {
      const branch = `bare-${spare}-${round}`;
      await quiet(world, workspace, spare);
      bare.push(await timed(() => world.git(workspace.path, "worktree", "add", "-q", "-b", branch, `../${branch}`)));
      await quiet(world, workspace, spare);
      const start = Date.now();
      const run = await world.reeve(
        ["run", "--command", "date +%s%3N; test -s src/part399/file19999.ts"],
        workspace.path,
      );
      if (run.status !== "completed") throw new Error(`The run did not complete: ${JSON.stringify(run)}`);
      const { entries } = await world.call("transcript.read", { operation: run.id });
      ours.push(Number(entries.find(({ kind }) => kind === "output").text) - start);
    }
    report(`${name}: git worktree add, median`, median(bare), "ms");
    report(`${name}: reeve run to the agent's first instruction`, median(ours), "ms");
    report(`${name}: the ratio`, median(ours) / median(bare), "×", { atMost });
  }
}

/** From the intent to the outcome of each checkpoint. */
async function checkpointTimes(world, operation) {
  const journal = await world.call("journal.list", { operation });
  const intents = journal.filter(({ event }) => event.effect?.kind === "checkpoint");
  return intents.map(({ at, event: { id } }) => journal.findLast(({ event }) => event.id === id).at - at);
}

export async function checkpoint(world, { report, quick }) {
  const workspace = await largeWorkspace(world);
  // The pause is an agent's thinking, in which the next spare is made.
  const edit = "for file in src/part[123]/file[123].ts new-$(date +%N).ts; do date +%N >> $file; done";
  const ready = join(world.scratch, "ready");
  const command = `until [ -e ${ready} ]; do sleep 0.1; done; ${edit}`;
  // Git gets a checkout of its own, where it refreshes no index that a checkpoint would then profit from.
  const status = async () => {
    await output("sh", ["-c", edit], { cwd: workspace.path });
    return timed(() => world.git(workspace.path, "status"));
  };
  await status();
  const [bare, first, later] = [[], [], []];
  for (let round = 0; round < (quick ? 2 : 5); round++) {
    rmSync(ready, { force: true });
    await quiet(world, workspace, true);
    const operation = await world.start(workspace, "Edit", { command });
    await world.reaches(operation, "running");
    await quiet(world, workspace, true);
    world.write(".", { ready: "" });
    for (let turn = 0; turn < 4; turn++) {
      if (turn > 0) await world.call("operation.say", { operation, text: "Again" });
      await world.reaches(operation, "review");
      bare.push(await status());
    }
    const [one, ...others] = await checkpointTimes(world, operation);
    first.push(one);
    later.push(...others);
  }
  report("git status, median", median(bare), "ms");
  for (const [name, samples] of Object.entries({ "a run's first checkpoint": first, "a later checkpoint": later })) {
    report(name, median(samples), "ms");
    report(`${name}, against git status`, median(samples) / median(bare), "×", { atMost: 3 });
  }
}

/** In MiB. `RssAnon` is the part that no file backs. */
const resident = (pid, field = "VmRSS") => Number(about(pid, "status").match(`${field}:\\s+(\\d+)`)[1]) / 1024;

/** The kernel adds a child's page faults to its parent's account when the child is reaped. */
const childFaults = (pid) => about(pid, "stat").split(") ").at(-1).split(" ")[8];

async function idle(name, pid, { report, quick }) {
  report(`${name}: the supervisor just after its work`, resident(pid), "MiB");
  await sleep(10_000);
  let [started, faults] = [0, childFaults(pid)];
  for (let tick = 0; tick < (quick ? 100 : 700); tick++) {
    await sleep(100);
    if (faults !== childFaults(pid)) started++;
    faults = childFaults(pid);
  }
  report(`${name}: the supervisor`, resident(pid), "MiB", { under: 20 });
  report(`${name}: of that, its own data`, resident(pid, "RssAnon"), "MiB");
  report(`${name}: git or other programs that it ran`, started, "", { under: 1 });
}

export async function crowd(world, options) {
  const { report, quick } = options;
  const workspace = await world.workspace();
  const { pid } = await world.connection();
  await world.reaches(await world.start(workspace, "Wait in review", { command: "touch b.txt" }), "review");
  await idle("idle", pid, options);

  // `read` on a pipe that stays empty is a pause that starts no process.
  const command = `bash -c 'exec 3<> <(:); while :; do echo "compiling src/module_$RANDOM.rs"; read -t 1 -u 3; done'`;
  const runs = [];
  for (let agent = 0; agent < AGENTS; agent++) runs.push(await world.start(workspace, `Task ${agent}`, { command }));
  for (const run of runs) await world.reaches(run, "running");
  const [lists, memory] = [[], []];
  for (let round = 0; round < (quick ? 40 : 200); round++) {
    await sleep(100);
    const list = () => output(join(world.bin, "reeve"), ["list", "-n", "200"], { cwd: workspace.path, env: world.env });
    let printed;
    lists.push(await timed(async () => (printed = await list())));
    if (printed.match(/ running /g).length !== AGENTS) throw new Error(`Not all agents work:\n${printed}`);
    memory.push(resident(pid));
  }
  report(`${AGENTS} agents: the supervisor, at most`, Math.max(...memory), "MiB", { under: 80 });
  report(`${AGENTS} agents: reeve list, median`, median(lists), "ms");
  report(`${AGENTS} agents: reeve list, p95`, percentile(lists, 0.95), "ms", { under: 50 });
  for (const operation of runs) await world.call("operation.halt", { operation, halt: "kill" });
  await idle("idle afterwards", pid, options);
}

/** From starting the process until it has sent a window's first state. Then `work` has the supervisor to itself. */
async function serve(world, home, work = () => {}) {
  const start = performance.now();
  const child = spawn(join(world.bin, "reeve"), ["serve"], {
    env: { ...world.env, REEVE_HOME: home },
    stdio: "ignore",
  });
  world.helpers.push(child);
  const exited = once(child, "exit");
  let connection;
  while (!connection) {
    if (child.exitCode !== null) throw new Error("The supervisor did not start.");
    connection = await Connection.open(home).catch(() => sleep(1));
  }
  await new Promise((resolve, reject) => connection.call("state.follow", {}, resolve).catch(reject));
  const time = performance.now() - start;
  await work(connection);
  child.kill();
  await exited;
  return time;
}

export async function history(world, { report, quick }) {
  const workspace = await world.workspace();
  const operation = await world.start(workspace, "Add b", { command: "touch b.txt", checks: ["true"], land: true });
  await world.reaches(operation, "landed");
  await world.call("operation.archive", { operation });
  await world.reeve(["stop"]);

  const sizes = [10_000, 1_000_000].map((events) => ({ events, home: join(world.scratch, `${events}`), times: [] }));
  for (const { events, home } of sizes) {
    await output("cp", ["-a", world.home, home]);
    await output("python3", [join(ROOT, "tests/bench/supervisor-history.py"), home, operation, events]);
    await serve(world, home, async (connection) => {
      const found = await connection.call("journal.verify");
      if (!found.intact || found.events < events) throw new Error(`The history is no good: ${JSON.stringify(found)}`);
    });
  }
  await output("sync", []);
  for (let round = 0; round < (quick ? 5 : 21); round++) {
    for (const { home, times } of sizes) times.push(await serve(world, home));
  }
  const [short, long] = sizes.map(({ times }) => median(times));
  report("start with 10,000 events, median", short, "ms");
  report("start with 1,000,000 events, median", long, "ms");
  report("the ratio", long / short, "×", { atMost: 2 });
}

export function crashpoints(world, { report }) {
  const mentions = readFileSync(join(world.bin, "reeve"), "latin1").match(/REEVE_CRASH_/g) ?? [];
  report("mentions of the crash points' variables in the binary", mentions.length, "", { under: 1 });
}
