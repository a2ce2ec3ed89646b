import assert from "node:assert/strict";
import { FACTORY_TOURS } from "./factory-tours.mjs";
import { scenario } from "./harness/index.mjs";
import { wear } from "./tours.mjs";

const THEMES = ["dark", "light", "high_contrast"];

for (const [name, tour] of Object.entries(FACTORY_TOURS)) {
  scenario(name, async (world) => {
    let stops = 0;
    // The screens share their parts, so the themes take turns.
    await tour(world, async (stop) => {
      await wear(world, THEMES[stops++ % THEMES.length]);
      assert.deepEqual(await world.app.violations(), [], stop);
    });
  });
}
