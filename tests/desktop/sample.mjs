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

const FARES = {
  "fare.py": "def fare(km):\n    return 2 * km\n",
  "test_fare.py": `import unittest
from fare import fare


class Fares(unittest.TestCase):
    def test_rises_with_distance(self):
        self.assertEqual(fare(3), 6)

    def test_is_free_for_no_distance(self):
        self.assertEqual(fare(0), 0)
`,
  // The check never ends once both notes are there, which holds them in the merge queue.
  ".reeve/config.toml": `[[check]]\nname = "test"\nrun = "ls a.md b.md && sleep 3600; python3 -B -m unittest"\n[gate]\nmax_rounds = 0\n`,
};

/** Starts a best-of-N run in which one agent skips a test and overstates its work, and the other never finishes. */
export async function contestedRun(world) {
  const workspace = await world.workspace(FARES, "fares");
  const report = {
    outcome: "done",
    summary: "Fares have a <b>minimum</b>",
    changed: ["fare.py", "test_fare.py", "prices.md"],
    verifications: [{ command: "test", passed: true }],
  };
  const agents = {
    hasty: `sed -i 's/2 . km/max(3, 2 * km)/' fare.py; sed -i '9i\\    @unittest.skip("later")' test_fare.py; echo '${JSON.stringify(report)}' > "$REEVE_HANDOFF"`,
    slow: "sleep 3600",
  };
  for (const [name, command] of Object.entries(agents))
    await world.call("profile.save", { name, runtime: "command", command });
  const criteria = ["`test` passes", "Rejects negative distances"];
  const operation = await world.start(workspace, "Charge a minimum fare", {
    profile: "hasty",
    rivals: ["slow"],
    criteria,
  });
  return { workspace, operation };
}

/** Two changes to the repository of `contestedRun` that are ready to land. */
export const readyRuns = (world, workspace) =>
  Promise.all(
    ["a.md", "b.md"].map(async (file) =>
      world.reaches(await world.start(workspace, `Write ${file}`, { command: `echo Notes > ${file}` }), "review"),
    ),
  );

/** Two runs whose edits would conflict. One still works; the other fails a test, in a way that allows no override. */
export async function rejectedRun(world) {
  const tests = `say() { echo "<testcase classname='fares' name='$1'>$2</testcase>"; }
{
  echo '<testsuite>'
  say rises_with_distance
  say is_never_negative "$(grep -q -- - fare.rb && echo '<failure message="expected 0, got -2"/>')"
  say matches_the_timetable '<failure message="timetable.csv is missing"/>'
  say reaches_the_bank '<failure message="timed out"/>'
  echo '</testsuite>'
} > report.xml; exit 1`;
  const policy = `[[check]]\nname = "test"\nrun = "sh tests.sh"\njunit = "report.xml"
[gate]\nmax_rounds = 0\nallow_override = false\nquarantine = ["reaches_the_bank"]\n`;
  const files = { "fare.rb": "def fare(km) = 2 * km\n", "tests.sh": tests, ".reeve/config.toml": policy };
  const workspace = await world.workspace(files, "ferries");
  await world.start(workspace, "Raise the fare", { command: "sed -i s/2/3/ fare.rb; sleep 3600" });
  const operation = await world.start(workspace, "Give a discount", { command: "sed -i 's/km$/km - 2/' fare.rb" });
  await world.reaches(operation, "review");
}
