// Clocks and gauges. None needs the app's help.

import { spawn } from "node:child_process";
import { closeSync, openSync, readSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { about } from "../desktop/harness/index.mjs";

/** By nearest rank. */
export const percentile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
export const median = (samples) => percentile(samples, 0.5);

/** The results of `work` on each item, in order, with every core kept busy. */
export async function inParallel(items, work) {
  const [results, waiting] = [[], items.entries()];
  const worker = async () => {
    for (const [index, item] of waiting) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: availableParallelism() + 1 }, worker));
  return results;
}

/** The system's clock, which the page reads too. The X server's stamps on events drift from it, so none is used. */
export const now = Date.now;

/** The proportional set size of these processes together, in MiB. `Pss_Anon` is the part that no file backs. */
export function pss(pids, field = "Pss") {
  const pattern = new RegExp(`^${field}:\\s+(\\d+)`, "m");
  return pids.reduce((sum, pid) => sum + Number(about(pid, "smaps_rollup").match(pattern)?.[1] ?? 0), 0) / 1024;
}

/** A rectangle of the X server's own framebuffer: what a monitor would show. */
export class Pixels {
  constructor(display, { x, y, width, height }) {
    this.file = openSync(display.framebuffer);
    // An XWD file: a header, a colour table, and rows of 32-bit pixels.
    const header = Buffer.alloc(100);
    readSync(this.file, header, 0, 100, 0);
    const [first, stride] = [header.readUInt32BE(0) + 12 * header.readUInt32BE(76), header.readUInt32BE(48)];
    this.rowBytes = 4 * Math.floor(width);
    this.rows = Array.from({ length: height }, (_, row) => first + (Math.ceil(y) + row) * stride + 4 * Math.ceil(x));
  }

  read() {
    const bytes = Buffer.alloc(this.rowBytes * this.rows.length);
    for (const [row, at] of this.rows.entries()) readSync(this.file, bytes, row * this.rowBytes, this.rowBytes, at);
    return bytes;
  }

  /** When the pixels first passed the test, to within 2 ms. */
  async when(test) {
    for (const deadline = now() + 30_000; !test(this.read()); await sleep(2)) {
      if (now() > deadline) throw new Error("The screen never showed what was expected.");
    }
    return now();
  }

  close() {
    closeSync(this.file);
  }
}

/** Where an element is on the page. */
export async function boxOf(app, target) {
  return app.run((element) => element.getBoundingClientRect().toJSON(), await app.find(target));
}

/** Runs in the page. */
function watch(selector, text, present) {
  window.timing = new Promise((resolve) => {
    let pressed = false;
    const onKey = (event) => {
      pressed ||= !["Control", "Shift"].includes(event.key);
    };
    addEventListener("keydown", onKey, true);
    const changes = new MutationObserver(() => {
      const found = [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text));
      if (!pressed || found !== present) return;
      changes.disconnect();
      removeEventListener("keydown", onKey, true);
      // A resize observer is called in the very frame that shows the change, and a timer after that is painted.
      const frame = new ResizeObserver(() => {
        frame.disconnect();
        setTimeout(() => resolve(Date.now()));
      });
      frame.observe(document.documentElement);
    });
    changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  });
}

/** One xdotool that is already running, so that starting it is no part of a measurement. */
async function keyboardOf(world) {
  if (!world.keyboard) {
    world.keyboard = spawn("xdotool", ["-"], { env: world.env, stdio: ["pipe", "ignore", "inherit"] });
    world.helpers.push(world.keyboard);
    await sleep(1000);
  }
  return world.keyboard.stdin;
}

/**
 * Presses keys through the X server and waits until an element holds this text (or, if not `present`, none does).
 * Gives the milliseconds from before the keys were sent until the page had painted, and until `pixels` changed.
 */
export async function timeKey(world, keys, { selector, text = "", present = true, pixels }) {
  const keyboard = await keyboardOf(world);
  await world.app.run(watch, selector, text, present);
  const before = pixels?.read();
  // The driver's command runs in the page, so it goes first and is waiting by the time of the key.
  const painted = world.app.run(() => window.timing);
  await sleep(50);
  const pressed = now();
  keyboard.write(`key --delay 0 ${keys}\n`);
  const shown = await pixels?.when((current) => !current.equals(before));
  return { painted: (await painted) - pressed, onScreen: shown - pressed };
}
