// Memory and start-up time, against an empty Tauri window.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { button, descendants, field, until } from "../desktop/harness/index.mjs";
import { boxOf, median, now, Pixels, pss } from "./measure.mjs";
import { logLines, type } from "./terminal.mjs";

const TERMINALS = 16;
/** Time for a process that has just been busy to give back what it no longer needs. */
const REST_MS = 10_000;

const REEVE = ["reeve-desktop"];
const EMPTY = ["empty-window"];
/** Where there is no GPU Reeve draws like this by itself, which makes an empty window lighter too. */
const EMPTY_SAFE = ["empty-window", { WEBKIT_DISABLE_DMABUF_RENDERER: "1", WEBKIT_DISABLE_COMPOSITING_MODE: "1" }];

async function fillTerminals(world, workspace) {
  const log = join(world.write("logs", { log: `${logLines(5000)}The end\n` }), "log");
  for (let count = 0; count < TERMINALS; count++) {
    const { id } = await world.call("terminal.open", { workspace: workspace.id, cols: 100, rows: 12 });
    await type(world, id, `cat ${log}; echo Terminal ${count} is full\n`);
  }
}

/** Runs a program, with no driver, for as long as `measure` takes. */
async function during(world, [program, env], measure) {
  const started = now();
  const child = spawn(join(world.bin, program), { env: { ...world.env, ...env }, stdio: "ignore" });
  world.helpers.push(child);
  const result = await measure(child.pid, started);
  child.kill();
  await once(child, "exit");
  return result;
}

export async function footprint(world, { report }) {
  const weigh = (program) =>
    during(world, program, (pid) => sleep(REST_MS).then(() => pss([pid, ...descendants(pid)])));
  const [empty, safe] = [await weigh(EMPTY), await weigh(EMPTY_SAFE)];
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
  report("the same with safe graphics", safe, "MiB");
  report("the shell and its webview", windows, "MiB");
  report("the supervisor and the 16 shells", supervisor, "MiB");
  report("Reeve against the empty window", (windows + supervisor) / empty, "×", { atMost: 1.6 });
  report("Reeve against the empty window with safe graphics", (windows + supervisor) / safe, "×");

  // A pane reads its older history only when someone looks back.
  for (let count = 0; count < TERMINALS; count++) {
    await app.click(`[role=tablist] > :nth-child(${count + 1})`);
    await app.see(`Terminal ${count} is full`, ".xterm-rows");
    await app.click(button("Search", ".dock"));
    await app.type(field("Search the terminal"), "[100]");
    await app.see("[100] compiling", ".xterm-rows");
  }
  await sleep(REST_MS);
  const searched = pss([app.pid, pid].flatMap((root) => [root, ...descendants(root)]));
  report("after searching all 16 histories, against the empty window", searched / empty, "×");
}

export async function startup(world, { report, quick }) {
  const workspace = await world.workspace();
  // The composer is drawn only once the supervisor's state has arrived, and then takes typing.
  const app = await world.launch();
  const composer = await boxOf(app, field("Objective"));
  await app.quit();

  const timer = async (program, box) => {
    const pixels = new Pixels(world.display, box);
    const steadyText = async () => {
      const shown = pixels.read();
      await sleep(3000);
      return new Set(shown).size > 10 && shown.equals(pixels.read()) && shown;
    };
    const finished = await during(world, program, () => until(`${program[0]} to draw its text`, steadyText));
    return async () => {
      await until("the last window to go", () => new Set(pixels.read()).size <= 2);
      await sleep(500);
      return during(
        world,
        program,
        async (_, started) => (await pixels.when((shown) => shown.equals(finished))) - started,
      );
    };
  };
  const line = { x: 0, y: 10, width: 200, height: 30 };
  const [timeEmpty, timeSafe] = [await timer(EMPTY, line), await timer(EMPTY_SAFE, line)];
  const timeReeve = await timer(REEVE, { ...composer, x: composer.x + 8, width: 200 });

  const compare = async (name, prepare) => {
    const [empty, safe, reeve] = [[], [], []];
    for (let round = 0; round < (quick ? 2 : 7); round++) {
      await prepare();
      empty.push(await timeEmpty());
      safe.push(await timeSafe());
      reeve.push(await timeReeve());
    }
    report("an empty Tauri window's first paint", median(empty), "ms");
    report("the same with safe graphics", median(safe), "ms");
    report(`usable, ${name}`, median(reeve), "ms");
    report("Reeve against the empty window", median(reeve) / median(empty), "×", { atMost: 1.5 });
    report("Reeve against the empty window with safe graphics", median(reeve) / median(safe), "×");
  };
  await compare("starting the supervisor too", () => world.killSupervisor());
  await fillTerminals(world, workspace);
  await compare("with 16 terminals in a running supervisor", () => {});
}
