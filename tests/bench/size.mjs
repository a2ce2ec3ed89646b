// Memory and start-up time, against an empty Tauri window.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { descendants, field, until } from "../desktop/harness/index.mjs";
import { boxOf, median, now, Pixels, pss } from "./measure.mjs";
import { logLines, type } from "./terminal.mjs";

const TERMINALS = 16;
/** Time for a process that has just been busy to give back what it no longer needs. */
const REST_MS = 10_000;

async function fillTerminals(world, workspace) {
  const log = join(world.write("logs", { log: `${logLines(5000)}The end\n` }), "log");
  for (let count = 0; count < TERMINALS; count++) {
    const { id } = await world.call("terminal.open", { workspace: workspace.id, cols: 100, rows: 12 });
    await type(world, id, `cat ${log}; echo Terminal ${count} is full\n`);
  }
}

/** Runs a program, with no driver, for as long as `measure` takes. */
async function during(world, program, measure) {
  const started = now();
  const child = spawn(join(world.bin, program), { env: world.env, stdio: "ignore" });
  world.helpers.push(child);
  const result = await measure(child.pid, started);
  child.kill();
  await once(child, "exit");
  return result;
}

export async function footprint(world, { report }) {
  const empty = await during(world, "empty-window", async (pid) => {
    await sleep(REST_MS);
    return pss([pid, ...descendants(pid)]);
  });
  await fillTerminals(world, await world.workspace());
  const app = await world.launch();
  for (let count = 0; count < TERMINALS; count++) {
    await app.click(`[role=tablist] > :nth-child(${count + 1})`);
    await app.see(new RegExp(`The end\\s+Terminal ${count} is full`), ".xterm-rows");
  }
  await sleep(REST_MS);
  const { pid } = await world.call("status");
  const [windows, supervisor] = [app.pid, pid].map((root) => pss([root, ...descendants(root)]));
  report("an empty Tauri window", empty, "MiB");
  report("the shell and its webview", windows, "MiB");
  report("the supervisor and the 16 shells", supervisor, "MiB");
  report("Reeve against the empty window", (windows + supervisor) / empty, "×", { atMost: 1.6 });
}

export async function startup(world, { report, quick }) {
  const workspace = await world.workspace();
  // The composer is drawn only once the supervisor's state has arrived, and then takes typing.
  const app = await world.launch();
  const composer = await boxOf(app, field("Objective"));
  await app.quit();

  const timer = async (program, box) => {
    const pixels = new Pixels(world.display, box);
    const nothing = pixels.read();
    const finished = await during(world, program, () => sleep(4000).then(() => pixels.read()));
    if (new Set(finished).size < 10) throw new Error(`${program} drew no text where it was expected.`);
    return async () => {
      await until("the last window to go", () => pixels.read().equals(nothing));
      await sleep(500);
      return during(
        world,
        program,
        async (_, started) => (await pixels.when((shown) => shown.equals(finished))) - started,
      );
    };
  };
  const timeEmpty = await timer("empty-window", { x: 0, y: 10, width: 200, height: 30 });
  const timeReeve = await timer("reeve-desktop", { ...composer, x: composer.x + 8, width: 200 });

  const compare = async (name, prepare) => {
    const [empty, reeve] = [[], []];
    for (let round = 0; round < (quick ? 3 : 9); round++) {
      await prepare();
      empty.push(await timeEmpty());
      reeve.push(await timeReeve());
    }
    report("an empty Tauri window's first paint", median(empty), "ms");
    report(`usable, ${name}`, median(reeve), "ms");
    report("Reeve against the empty window", median(reeve) / median(empty), "×", { atMost: 1.5 });
  };
  await compare("starting the supervisor too", () => world.killSupervisor());
  await fillTerminals(world, workspace);
  await compare("with 16 terminals in a running supervisor", () => {});
}
