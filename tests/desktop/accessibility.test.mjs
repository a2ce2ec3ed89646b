import assert from "node:assert/strict";
import { scenario } from "./harness/index.mjs";
import { DISPLAY, TOURS, wear } from "./tours.mjs";

const THEMES = ["light", "dark", "high_contrast"];
/** A theme changes nothing but colours. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

for (const [name, tour] of Object.entries(TOURS)) {
  const check = async (world) => {
    const found = [];
    let themes = THEMES;
    await tour(world, async (stop, state) => {
      // A screen at another size has the colours that were checked at its first.
      for (const [at, theme] of (state?.resized ? themes.slice(0, 1) : themes).entries()) {
        await wear(world, theme, state);
        const violations = await world.app.violations(at > 0 ? COLOUR_RULES : undefined);
        found.push(...violations.map((violation) => `${stop}, ${theme}: ${violation}`));
      }
      // The next stop begins in the theme that this one ended in.
      if (!state?.resized) themes = themes.toReversed();
    });
    assert.deepEqual(found, []);
  };
  scenario(`axe-core finds nothing serious in any theme: ${name}`, check, DISPLAY);
}
