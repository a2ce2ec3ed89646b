// A hundred agents that write a thousand transcript entries a second between them.

import { setTimeout as sleep } from "node:timers/promises";
import { button, descendants, field, role } from "../desktop/harness/index.mjs";
import { median, percentile, pss, timeKey } from "./measure.mjs";

const AGENTS = 100;
/** `read` on a pipe that stays empty is a pause that starts no process. */
const CHATTER = `bash -c 'exec 3<> <(:); for ((n = 0; ; n++)); do
  echo "$n: compiling src/module_$RANDOM.rs and running the tests that depend on it"; read -t 0.095 -u 3; done'`;

async function startFleet(world) {
  const workspace = await world.workspace();
  const runs = [];
  for (let agent = 0; agent < AGENTS; agent++) {
    runs.push(await world.start(workspace, `Task ${agent} of the fleet`, { command: CHATTER }));
  }
  for (const run of runs) await world.reaches(run, "running");
  const app = await world.launch();
  await app.see(`${AGENTS} working`);
  return { app, runs };
}

/** Entries a second since a time, counted from the transcripts. */
async function rateSince(world, runs, since) {
  const until = Date.now();
  let count = 0;
  for (const operation of runs) {
    for (let before; before !== 0; ) {
      const { entries, start } = await world.call("transcript.read", { operation, before });
      count += entries.filter(({ at }) => at >= since && at < until).length;
      before = entries[0].at < since ? 0 : start;
    }
  }
  return count / ((until - since) / 1000);
}

async function openRun(app, number) {
  await app.click(button(`Task ${number % AGENTS} of`, "[aria-label='Live runs']"));
  await app.see(`Task ${number % AGENTS} of`, "h1");
  await app.see("compiling", role("log", "Transcript"));
}

export async function controls(world, { report, quick }) {
  const { app, runs } = await startFleet(world);
  const samples = {};
  const time = async (name, keys, answer) => {
    await sleep(150 + Math.random() * 100);
    samples[name] = [...(samples[name] ?? []), (await timeKey(world, keys, answer)).painted];
  };
  const since = Date.now();
  for (let round = 0; round < (quick ? 20 : 40); round++) {
    await openRun(app, round);
    await app.type(field("Message"), `Note ${round}`);
    await time("type a character", "x", { selector: "textarea", text: `Note ${round}x` });
    await time("send a message, through the supervisor", "ctrl+Return", { selector: ".run-foot p", text: "Note" });
    await time("go to the fleet of 100", "ctrl+1", { selector: "table", text: "of the fleet" });
    await time("open the palette", "ctrl+k", { selector: "dialog [role=option]" });
    await time("close the palette", "Escape", { selector: "dialog", present: false });
  }
  report("transcript entries", await rateSince(world, runs, since), "/s", { atLeast: 1000 });
  for (const [name, times] of Object.entries(samples)) {
    report(`${name}, median`, median(times), "ms");
    report(`${name}, p95`, percentile(times, 0.95), "ms", { under: 100 });
  }
}

export async function endurance(world, { report, quick }) {
  const { app, runs } = await startFleet(world);
  const { pid: supervisor } = await world.call("status");
  const minutes = quick ? 3 : 10;
  const since = Date.now();
  const medians = [];
  for (let minute = 0; minute < minutes; minute++) {
    // Without the libraries, whose share of PSS moves whenever another program uses them.
    // Each minute: the fleet, then another run's transcript.
    const samples = [];
    for (let tick = 0; tick < 12; tick++) {
      if (tick === 0) await app.press("Control+1");
      if (tick === 4) await openRun(app, minute);
      await sleep(Math.max(0, since + (minute * 12 + tick + 1) * 5000 - Date.now()));
      samples.push([[app.pid, ...descendants(app.pid)], [supervisor]].map((pids) => pss(pids, "Pss_Anon")));
    }
    medians.push(median(samples.map(([windows, own]) => windows + own)));
    const own = median(samples.map(([, own]) => own)).toFixed(0);
    report(`anonymous memory in minute ${minute + 1}, median (supervisor: ${own})`, medians.at(-1), "MiB");
  }
  report("transcript entries", await rateSince(world, runs, since), "/s", { atLeast: 1000 });
  report("last minute against the second", medians.at(-1) / medians[1], "×", { atMost: 1.05 });
}
