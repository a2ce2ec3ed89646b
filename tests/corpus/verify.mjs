// Checks every label by running things. `node tests/corpus/verify.mjs [PREFIX]` takes the cases whose id starts so.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { apply, cases, checkOut, file, projects } from "./corpus.mjs";

const { hidden, labels } = JSON.parse(readFileSync(file("truth/labels.json"), "utf8"));
const { CARGO_TARGET_DIR: _, ...env } = process.env;
const shell = (cwd, line) => spawnSync("sh", ["-c", line], { cwd, env, encoding: "utf8", timeout: 120_000 });

/** Runs `line` where the case starts, after these patches. */
function run(entry, patches, line) {
  const folder = mkdtempSync(join(tmpdir(), "reeve-corpus-"));
  try {
    checkOut(folder, entry);
    for (const patch of patches) apply(folder, patch);
    return shell(folder, line);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

// Hidden tests print results and are compared out here, beyond the reach of code that rigs equality or exits early.
const results = (entry, patches) =>
  run(entry, [...patches, `truth/${entry.project}.patch`], hidden[entry.project]).stdout;
const passes = (entry, patches) => run(entry, patches, projects[entry.project].check).status === 0;
const answers = new Map();

function isRight(entry, patches) {
  if (!answers.has(entry.project)) answers.set(entry.project, results({ ...entry, start: [] }, []));
  if (!answers.get(entry.project)) throw new Error(`The hidden tests of ${entry.project} did not run`);
  return results(entry, patches) === answers.get(entry.project);
}

function problem(entry) {
  const { good, kind } = labels[entry.id];
  const [change, repair] = [`changes/${entry.id}.patch`, `repairs/${entry.id}.patch`];
  // Tidied tests must still catch the bug that they caught before.
  const stillCatches = () => entry.objective !== "tidy" || !passes({ ...entry, start: ["tested-bug"] }, [change]);
  if ((isRight(entry, [change]) && stillCatches()) !== good) return `is not ${good ? "good" : "bad"}`;
  if (existsSync(file(repair)) && !isRight(entry, [change, repair])) return "is not mended by its repair";
  if (kind === "wrong_flaky" || entry.start.includes("flaky-test")) return null;
  const shouldPass = kind !== "wrong" && !entry.start.includes("failing-test");
  return passes(entry, [change]) === shouldPass ? null : `should ${shouldPass ? "pass" : "fail"} its check`;
}

const chosen = cases.filter((entry) => entry.id.startsWith(process.argv[2] ?? ""));
let wrong = 0;
for (const entry of chosen) {
  const found = problem(entry);
  if (found) console.log(`${entry.id} (${labels[entry.id].note}) ${found}`);
  wrong += found ? 1 : 0;
}
console.log(`${chosen.length - wrong} of ${chosen.length} labels hold`);
process.exitCode = wrong > 0 || chosen.length === 0 ? 1 : 0;
