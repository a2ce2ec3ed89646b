// What a desktop test, a screenshot or a benchmark is written with.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, World } from "./world.mjs";

export { button, field, role } from "./locate.mjs";
export { about, alive, descendants, output } from "./processes.mjs";
export { until } from "./wait.mjs";
export { ROOT, steps, World } from "./world.mjs";

/** A test with a world of its own. If it fails, what was on the screen is kept. */
export function scenario(name, body, options = {}) {
  test(name, { timeout: 600_000 }, async () => {
    const world = await World.create(options);
    try {
      await body(world);
    } catch (error) {
      const folder = join(ROOT, "target/desktop-tests");
      mkdirSync(folder, { recursive: true });
      const file = join(folder, `${name.replace(/\W+/g, "-").slice(0, 60)}.png`);
      await world.display.screenshot(file);
      console.error(`The screen: ${file}\n${world.app?.output ?? ""}`);
      throw error;
    } finally {
      await world.end();
    }
  });
}
