// The work of scripts/screenshots. An argument other than --readme picks the tours whose name contains it.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BUILTIN_TOURS } from "./builtin-tours.mjs";
import { FACTORY_TOURS } from "./factory-tours.mjs";
import { output, ROOT, World } from "./harness/index.mjs";
import { LIBRARY_TOURS } from "./library-tours.mjs";
import { MEMORY_TOURS } from "./memory-tours.mjs";
import { PULL_TOURS } from "./pull-tours.mjs";
import { REMOTE_TOURS } from "./remote-tours.mjs";
import { DISPLAY, TOURS, wear } from "./tours.mjs";

const README = {
  "command-center-dark": "command-center",
  "run-dark": "run",
  "review-dark": "review",
  "review-light": "review-light",
};

const { values, positionals } = parseArgs({ options: { readme: { type: "boolean" } }, allowPositionals: true });
const [folder, published] = [join(ROOT, "target/screenshots"), join(ROOT, "docs/screenshots")];
mkdirSync(folder, { recursive: true });

for (const [, tour] of Object.entries({
  ...TOURS,
  ...BUILTIN_TOURS,
  ...FACTORY_TOURS,
  ...LIBRARY_TOURS,
  ...MEMORY_TOURS,
  ...PULL_TOURS,
  ...REMOTE_TOURS,
}).filter(([name]) => name.includes(positionals[0] ?? ""))) {
  const world = await World.create(DISPLAY);
  try {
    await tour(world, async (stop, state) => {
      for (const theme of ["light", "dark"]) {
        const name = `${stop}-${theme}`;
        const file = join(folder, `${name}.png`);
        await wear(world, theme, state);
        await world.app.screenshot(file);
        console.log(file);
        if (values.readme && README[name]) {
          await output("convert", [file, "-strip", "-quality", "95", `PNG24:${join(published, README[name])}.png`]);
        }
      }
    });
  } catch (error) {
    await world.display.screenshot(join(folder, "failure.png"));
    throw error;
  } finally {
    await world.end();
  }
}
