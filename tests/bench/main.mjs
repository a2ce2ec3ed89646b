// The work of scripts/bench: runs each benchmark in a world of its own, and prints its figures beside their targets.

import { cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { World } from "../desktop/harness/index.mjs";
import * as builtin from "./builtin.mjs";
import { editor } from "./editor.mjs";
import { controls, endurance } from "./fleet.mjs";
import * as gate from "./gate.mjs";
import * as memory from "./memory.mjs";
import * as models from "./models.mjs";
import { review } from "./review.mjs";
import { footprint, startup } from "./size.mjs";
import * as suites from "./suites.mjs";
import * as supervisor from "./supervisor.mjs";
import { echo, intake, interrupt } from "./terminal.mjs";

const HEADLESS = { ...supervisor, ...gate, ...builtin, ...models, ...memory, ...suites };
const BENCHMARKS = { controls, endurance, echo, interrupt, intake, footprint, startup, review, editor, ...HEADLESS };

const options = {
  quick: { type: "boolean" },
  only: { type: "string" },
  locomo: { type: "string" },
  repository: { type: "string", multiple: true },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`error: there is no benchmark ${unknown}\nhint: choose from ${Object.keys(BENCHMARKS).join(", ")}`);
  process.exit(2);
}

/** Prints a figure. A target is `{ under }`, `{ atMost }` or `{ atLeast }`. */
function report(what, value, unit, { under, atMost, atLeast } = {}) {
  const [target, met] = [
    under && [`under ${under}`, value < under],
    atMost !== undefined && [`at most ${atMost}`, value <= atMost],
    atLeast && [`at least ${atLeast}`, value >= atLeast],
  ].find(Boolean) ?? ["", true];
  if (!met) process.exitCode = 1;
  const figure = value.toFixed(Math.abs(value) < 10 && !Number.isInteger(value) ? 2 : 0).padStart(7);
  console.log(`  ${what.padEnd(62)}${figure} ${unit.padEnd(6)}${target && `${target}: ${met ? "met" : "MISSED"}`}`);
}

console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, load ${loadavg()[0]}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
  console.log(`\n${name}`);
  const began = Date.now();
  // With no decoration and a screen of the window's size, a place on the page is the same place on the screen.
  const bin = process.env.REEVE_TEST_BIN ?? "target/bench";
  const world = await World.create({ bin, headless: name in HEADLESS, screen: [1440, 900], decorated: false });
  // The UI inside the binary, as shipped, unless another is asked for.
  if (!process.env.REEVE_TEST_UI) delete world.env.REEVE_UI_DIR;
  try {
    await BENCHMARKS[name](world, { report, ...values });
  } catch (error) {
    // The others take too long to lose.
    console.error(error);
    process.exitCode = 1;
  } finally {
    await world.end();
    console.log(`  (${Math.round((Date.now() - began) / 1000)} s)`);
  }
}
