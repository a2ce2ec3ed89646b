// Clocks and gauges. None needs the app's help.

import { closeSync, openSync, readSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { about } from "../desktop/harness/index.mjs";

/** By nearest rank. */
export const percentile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
export const median = (samples) => percentile(samples, 0.5);

export const now = () => performance.timeOrigin + performance.now();

/** The proportional set size of these processes together, in MiB. */
export function pss(pids) {
  return (
    pids.reduce((sum, pid) => sum + Number(about(pid, "smaps_rollup").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0), 0) / 1024
  );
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
    let pressed;
    const onKey = (event) => {
      if (!["Control", "Shift"].includes(event.key)) pressed ??= event.timeStamp;
    };
    addEventListener("keydown", onKey, true);
    const changes = new MutationObserver(() => {
      const found = [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text));
      if (pressed === undefined || found !== present) return;
      changes.disconnect();
      removeEventListener("keydown", onKey, true);
      // A resize observer is called in the very frame that shows the change, and a message after that is painted.
      const frame = new ResizeObserver(() => {
        frame.disconnect();
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
          resolve({ pressed: performance.timeOrigin + pressed, painted: performance.now() - pressed });
          port1.close();
        };
        port2.postMessage(null);
      });
      frame.observe(document.documentElement);
    });
    changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  });
}

/**
 * Presses keys through the X server and waits until an element holds this text (or, if not `present`, none does).
 * Gives when X stamped the key, the milliseconds until the page had painted, and those until `pixels` changed.
 */
export async function timeKey(world, keys, { selector, text = "", present = true, pixels }) {
  await world.app.run(watch, selector, text, present);
  const before = pixels?.read();
  const [, shown] = await Promise.all([
    world.display.xdotool("key", "--delay", 0, keys),
    pixels?.when((current) => !current.equals(before)),
  ]);
  const { pressed, painted } = await world.app.run(() => window.timing);
  return { painted, onScreen: shown - pressed };
}
