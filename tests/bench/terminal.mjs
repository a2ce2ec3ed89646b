import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { button, output, until } from "../desktop/harness/index.mjs";
import { boxOf, median, Pixels, percentile, timeKey } from "./measure.mjs";

const PROMPT = "ready>";

export const type = (world, terminal, text) => world.call("terminal.input", { terminal, data: btoa(text) });
const rowsOf = (terminal) => `[data-terminal='${terminal}'] .xterm-rows`;

/** Lines like a build's log, 79 columns wide and each different. */
export function logLines(count) {
  const line = (_, number) => `[${number}] compiling src/module_${(number * 7919) % 10007}.rs `.padEnd(79, "abc defg ");
  return `${Array.from({ length: count }, line).join("\n")}\n`;
}

/** Presses a button that opens a shell, and gives the shell a prompt that is easy to see. */
async function openShell(world, control) {
  const ids = async () => (await world.call("terminal.list")).map(({ id }) => id);
  const before = await ids();
  await world.app.click(button(control));
  const terminal = await until("a terminal", async () => (await ids()).find((id) => !before.includes(id)));
  await type(world, terminal, `PS1='${PROMPT} '; printf '\\33[H\\33[2J'\n`);
  await world.app.see(new RegExp(`^${PROMPT}\\s*$`), rowsOf(terminal));
  return terminal;
}

export async function echo(world, { report, quick }) {
  await world.workspace();
  const log = join(world.write("logs", { log: logLines(100_000) }), "log");
  const app = await world.launch();
  const flooding = await openShell(world, /^New terminal$/);

  const measure = async (name, terminal, count) => {
    const selector = rowsOf(terminal);
    const pixels = new Pixels(world.display, await boxOf(app, `${selector} > div`));
    const samples = [];
    for (let key = 0, text = ""; key < count; key++) {
      await sleep(100 + Math.random() * 100);
      text += String.fromCharCode(97 + (key % 26));
      samples.push(await timeKey(world, text.at(-1), { selector, text: `${PROMPT} ${text}`, pixels }));
      if (text.length < 26 && key < count - 1) continue;
      await type(world, terminal, "\x15");
      await app.gone(text, selector);
      text = "";
    }
    pixels.close();
    const [painted, onScreen] = ["painted", "onScreen"].map((stage) => samples.map((sample) => sample[stage]));
    report(`${name}: key to painted, p95`, percentile(painted, 0.95), "ms");
    report(`${name}: key to screen, median`, median(onScreen), "ms");
    report(`${name}: key to screen, p95`, percentile(onScreen, 0.95), "ms", { under: 50 });
  };

  const count = quick ? 52 : 130;
  const beside = await openShell(world, "Split right");
  await measure("no flood", beside, count / 2);
  await type(world, flooding, `while :; do cat ${log}; done\n`);
  await app.see("compiling", rowsOf(flooding));
  await measure("flood in the next pane", beside, count);
  await measure("flood in another tab", await openShell(world, /^New terminal$/), count);
}

export async function interrupt(world, { report, quick }) {
  await world.workspace();
  const app = await world.launch();
  const terminal = await openShell(world, /^New terminal$/);
  const selector = rowsOf(terminal);
  const samples = [];
  for (let round = 0; round < (quick ? 5 : 20); round++) {
    await type(world, terminal, "yes\n");
    await app.gone(PROMPT, selector);
    await sleep(1000 + Math.random() * 500);
    samples.push((await timeKey(world, "ctrl+c", { selector, text: PROMPT })).painted);
  }
  report("Ctrl-C to the prompt, median", median(samples), "ms");
  report("Ctrl-C to the prompt, slowest", Math.max(...samples), "ms", { atMost: 200 });
}

/** Frames of a full-screen program: each row is addressed, coloured and cleared to its end. */
function redraws(count) {
  const row = (text, at) => `\x1b[${(at % 24) + 1};1H\x1b[3${at % 8}m${text.slice(0, 60)}\x1b[m\x1b[K`;
  return logLines(count).split("\n").map(row).join("");
}

/** Reads a program's PTY and does nothing with it, which shows what the kernel allows. */
const DISCARD = `import contextlib, os, sys
pid, pty = os.forkpty()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
with contextlib.suppress(OSError):
    while os.read(pty, 8192): pass`;

export async function intake(world, { report, quick }) {
  const workspace = await world.workspace();
  const folder = world.write("logs", {
    "tmux.conf": "set -g history-limit 5000\nset -g status off\n",
    timed: '#!/bin/sh\ncd "$(dirname "$0")"; a=$(date +%s%N); cat log; echo $(($(date +%s%N) - a)) >took\n',
  });
  let servers = 0;
  for (const [name, make] of Object.entries({ "scrolling text": logLines, "full-screen redraws": redraws })) {
    const text = make(quick ? 125_000 : 625_000);
    world.write(folder, { log: text });
    const speed = async () => {
      const nanoseconds = await until("cat to end", () => Number(readFileSync(join(folder, "took"), "utf8")));
      rmSync(join(folder, "took"));
      return (text.length * 1000) / nanoseconds;
    };
    const [ours, theirs, bare] = [[], [], []];
    for (let round = 0; round < (quick ? 1 : 7); round++) {
      const { id: terminal } = await world.call("terminal.open", { workspace: workspace.id, cols: 80, rows: 24 });
      await type(world, terminal, `${folder}/timed\n`);
      ours.push(await speed());
      await world.call("terminal.close", { terminal });

      const server = ["-S", join(folder, `tmux-${servers++}`), "-f", join(folder, "tmux.conf")];
      await output("tmux", [...server, "new-session", "-d", "-x", "80", "-y", "24", `${folder}/timed`]);
      theirs.push(await speed());

      await output("python3", ["-c", DISCARD, `${folder}/timed`]);
      bare.push(await speed());
    }
    report(`${name}: Reeve, with no client attached`, median(ours), "MB/s");
    report(`${name}: ${await output("tmux", ["-V"])}, detached`, median(theirs), "MB/s");
    report(`${name}: a PTY whose output is thrown away`, median(bare), "MB/s");
    report(`${name}: Reeve against tmux`, median(ours) / median(theirs), "×", { atLeast: 1.5 });
  }
}
