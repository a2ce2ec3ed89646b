// What a desktop test, a screenshot or a benchmark is written with.

import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, World } from "./world.mjs";

export { button, field, role } from "./locate.mjs";
export { about, alive, descendants, output } from "./processes.mjs";
export { until } from "./wait.mjs";
export { ROOT, steps, World } from "./world.mjs";

/** Leaves only these of the pinned CLIs on `PATH`, since every window starts each one that it finds. */
function installOnly(world, agents) {
  const [pinned, ...others] = world.env.PATH.split(":");
  const folder = world.write("installed", {});
  for (const agent of agents) symlinkSync(join(pinned, agent), join(folder, agent));
  world.env.PATH = [folder, ...others].join(":");
}

/** A test with a world of its own, where `agents` are installed. If it fails, what was on the screen is kept. */
export function scenario(name, body, { agents = ["claude"], ...options } = {}) {
  test(name, { timeout: 600_000 }, async () => {
    const world = await World.create(options);
    // No page lives long enough to repay JavaScriptCore's last tier of compilation.
    world.env.JSC_useFTLJIT = "false";
    try {
      installOnly(world, agents);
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
