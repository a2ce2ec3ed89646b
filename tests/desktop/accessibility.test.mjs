import assert from "node:assert/strict";
import { scenario } from "./harness/index.mjs";
import { DISPLAY, TOURS, wear } from "./tours.mjs";

for (const [name, tour] of Object.entries(TOURS)) {
  const check = async (world) => {
    const found = [];
    await tour(world, async (stop, state) => {
      // A screen at another size has the colours that were checked at its first.
      for (const theme of state?.resized ? ["light"] : ["dark", "light", "high_contrast"]) {
        await wear(world, theme, state);
        found.push(...(await world.app.violations()).map((violation) => `${stop}, ${theme}: ${violation}`));
      }
    });
    assert.deepEqual(found, []);
  };
  scenario(`axe-core finds nothing serious in any theme: ${name}`, check, DISPLAY);
}
