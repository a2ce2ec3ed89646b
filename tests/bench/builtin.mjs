// The built-in agent by itself, against the scripted model: how soon it is ready, and how much memory it holds.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { about } from "../desktop/harness/index.mjs";
import { median, percentile } from "./measure.mjs";

/** Starts it as an editor would, and opens a session. */
async function open(world, cwd) {
  const env = { ...world.env, REEVE_AGENT_MODE: "auto" };
  const agent = spawn(join(world.bin, "reeve"), ["acp"], { env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: agent.stdout })[Symbol.asyncIterator]();
  const call = async (method, params) => {
    agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (error) throw new Error(error.message);
      if (id === method) return result;
    }
  };
  await call("initialize", { protocolVersion: 1 });
  const { sessionId } = await call("session/new", { cwd, mcpServers: [] });
  return {
    prompt: (text) => call("session/prompt", { sessionId, prompt: [{ type: "text", text }] }),
    // `VmHWM` is the most that it ever had resident, the program's own pages included.
    memory: (field) => Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(about(agent.pid, "status"))[1]) / 1024,
    end: () => once(agent.stdin.end() && agent, "exit"),
  };
}

export async function builtin(world, { report, quick }) {
  const cwd = join(world.scratch, "work");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "AGENTS.md"), "Run the tests before you finish.\n".repeat(100));
  const times = [];
  for (let round = 0; round < (quick ? 10 : 50); round++) {
    const start = performance.now();
    const agent = await open(world, cwd);
    times.push(performance.now() - start);
    await agent.end();
  }
  report("start to an open session, median", median(times), "ms");
  report("start to an open session, 95th percentile", percentile(times, 0.95), "ms", { under: 50 });

  // About 400 kB of results: a conversation of 130,000 tokens.
  const steps = Array.from({ length: 25 }, (_, number) => [
    { shell: `seq -f 'line %g of file ${number}' 700 > file${number}.txt` },
    { tool: "read", args: { path: `file${number}.txt` } },
    { tool: "edit", args: { path: `file${number}.txt`, old_string: "line 700 ", new_string: "end " } },
    { tool: "grep", args: { pattern: `^end of file ${number}$` } },
  ]).flat();
  const agent = await open(world, cwd);
  report("resident with an open session", agent.memory("VmHWM"), "MiB");
  const { stopReason, usage } = await agent.prompt(`<steps>${JSON.stringify(steps)}</steps>`);
  if (stopReason !== "end_turn" || usage.outputTokens !== 20 * 101) throw new Error("The turn did not run its course.");
  report("resident at the peak of a turn of 100 tool calls", agent.memory("VmHWM"), "MiB", { under: 30 });
  report("resident after that turn, apart from what files back", agent.memory("RssAnon"), "MiB");
  await agent.end();
}
