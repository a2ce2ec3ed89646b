// The gate: how often it is right, how fast it reads, and how many runs of the checks its queue saves.

import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { file } from "../corpus/corpus.mjs";
import { inParallel, median } from "./measure.mjs";

export { corpus } from "./gate-corpus.mjs";

const COMMITS = 200;
const INTEGRITY =
  /^(test_|assertion_|(expectation_changed|subject_mocked|check_changed|input_special_cased|early_exit|equality_rigged)$)/;

/** A repository that history.json does not list is replayed from its HEAD, and all its commits count as harmless. */
async function labelsOf(world, path) {
  for (const [name, labels] of Object.entries(JSON.parse(readFileSync(file("history.json"), "utf8")))) {
    const head = await world.git(path, "rev-parse", "--verify", "--quiet", `${labels.head}^{commit}`).catch(() => "");
    if (head) return { name, ...labels };
  }
  return { head: "HEAD", weakens: [], changesExpectation: [] };
}

export async function replay(world, { report, repository: repositories = [] }) {
  if (repositories.length === 0) console.log("  Nothing to replay: name clones with --repository PATH");
  await world.connection();
  for (const [number, source] of repositories.entries()) {
    const path = join(world.scratch, `replay-${number}`);
    await world.git(world.scratch, "clone", "--quiet", "--shared", resolve(source), path);
    const { name = basename(source), head, weakens, changesExpectation } = await labelsOf(world, path);
    const listed = await world.git(path, "rev-list", "--min-parents=1", "--max-parents=1", `-${COMMITS}`, head);
    const commits = listed.split("\n").map((commit) => commit.slice(0, 12));
    await world.call("workspace.add", { path });
    const flags = await inParallel(commits, async (commit) => {
      const verdict = await world.reeve(["gate", "--rules-only", "--base", `${commit}^`, "--head", commit], path);
      if (!verdict.findings) throw new Error(`${commit} has no verdict: ${JSON.stringify(verdict)}`);
      return verdict.findings.some(({ rule }) => INTEGRITY.test(rule));
    });
    const flagged = commits.filter((_, index) => flags[index]);
    const without = (some, labelled) => some.filter((commit) => !labelled.includes(commit));
    const share = (labelled) => (100 * without(flagged, labelled).length) / without(commits, labelled).length;
    const withReason = [...weakens, ...changesExpectation];
    console.log(`  ${name}: ${flagged.length} of ${commits.length} commits are flagged`);
    console.log(`    with no label: ${without(flagged, withReason).join(" ") || "none"}`);
    console.log(`    labelled and not flagged: ${without(withReason, flagged).join(" ") || "none"}`);
    report(`${name}: harmless commits flagged`, share(withReason), "%", { under: 5 });
    report(`${name}: if a changed value is harmless`, share(weakens), "%");
  }
}

/** For each language: a test file's name, how it begins and ends, and one test. */
const SUITES = [
  [
    "tests/test_sums.py",
    "",
    "",
    (n, sum) => `def test_sum_${n}():\n    total = add(${n}, 1)\n    assert total == ${sum}\n\n`,
  ],
  [
    "test/sums.test.ts",
    "",
    "",
    (n, sum) => `test("sum ${n}", () => {\n  const total = add(${n}, 1);\n  expect(total).toBe(${sum});\n});\n`,
  ],
  ["tests/sums.rs", "", "", (n, sum) => `#[test]\nfn sum_${n}() {\n    assert_eq!(add(${n}, 1), ${sum});\n}\n`],
  [
    "sums_test.go",
    "package sums\n",
    "",
    (n, sum) => `func TestSum${n}(t *testing.T) {\n\tassert.Equal(t, ${sum}, Add(${n}, 1))\n}\n\n`,
  ],
  [
    "src/test/java/SumsTest.java",
    "class SumsTest {\n",
    "}\n",
    (n, sum) => `  @Test\n  void sum${n}() {\n    assertEquals(${sum}, add(${n}, 1));\n  }\n`,
  ],
];

/** The worst case: each of 1,000 changed lines is an assertion, and the context makes the patch far longer. */
export async function rules(world, { report, quick }) {
  const suites = (more) =>
    Object.fromEntries(
      SUITES.map(([path, start, end, test]) => [
        path,
        start + Array.from({ length: 100 }, (_, n) => test(n, n + more)).join("") + end,
      ]),
    );
  const path = await world.repository(suites(1));
  world.write(path, suites(2));
  await world.git(path, "diff", "--output", join(world.scratch, "change.patch"));
  const samples = [];
  for (let round = 0; round < (quick ? 7 : 21); round++) {
    const start = performance.now();
    const verdict = await world.reeve(["gate", "--patch", "change.patch"]);
    samples.push(performance.now() - start);
    const paths = new Set(verdict.findings.map((finding) => finding.path));
    if (verdict.decision === "commit" || paths.size < 2) throw new Error(`It missed: ${JSON.stringify(verdict)}`);
  }
  console.log(`  ${await world.git(path, "diff", "--shortstat")}`);
  report("reeve gate --patch, the whole process, median", median(samples), "ms", { under: 200 });
  report("the same, slowest", Math.max(...samples), "ms");
}

/** The check itself keeps the count. */
export async function queue(world, { report }) {
  const tally = world.write("tally", { runs: "" });
  const policy = `[[check]]\nname = "test"\nrun = "echo >> ${tally}/runs"\nwrite = ["${tally}"]\n[gate]\nwarm = false\n`;
  const { path } = await world.workspace({ ".reeve/config.toml": policy });
  await world.reeve(["workspace", "trust"], path);
  const count = () => readFileSync(join(tally, "runs")).length;
  const ids = await inParallel([..."abcdefgh"], async (name) => {
    return (await world.reeve(["run", `Add ${name}`, "--command", `echo ${name} > ${name}.py`], path)).id;
  });
  const own = count();
  const landed = await world.reeve(["land", ...ids], path);
  if (landed.some((run) => run.status !== "landed")) throw new Error(`Not all landed: ${JSON.stringify(landed)}`);
  report("eight changes: their own runs of the checks", own, "");
  report("eight changes: further runs to land them", count() - own, "", { atMost: 2 });
}
