// A repository with one bug, and a check that fails until it is fixed.

import { steps } from "./harness/index.mjs";

export const BUGGY = {
  "total.py": "def total(prices):\n    return sum(prices[1:])\n",
  ".reeve/config.toml": `[[check]]\nname = "test"\nrun = "python3 -B -c 'from total import total; assert total([1, 2]) == 3'"\n`,
};

export const FIXED = "def total(prices):\n    return sum(prices)";

/** Has Claude Code ask to run the command that fixes it. */
export const FIX = steps(
  { text: "The first price is skipped.", shell: "sed -i s/prices.1:./prices/ total.py" },
  { text: "Every price counts now." },
);

/** Starts a run that waits for permission to fix the bug. Returns its id. */
export async function blockedRun(world, title = "Count every price") {
  const operation = await world.start(await world.workspace(BUGGY), title + FIX, { permissions: "ask" });
  await world.reaches(operation, "blocked");
  return operation;
}
