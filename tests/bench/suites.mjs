// What the gate adds to a check: a one-line change in a monorepo, against the same check in the user's warm checkout.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { output, until } from "../desktop/harness/index.mjs";
import { median } from "./measure.mjs";

const [PACKAGES, MODULES, CRATES, FUNCTIONS] = [8, 250, 4, 600];
const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Each is a check, a file of one line that it covers, and that line with some number in it. */
const SUITES = {
  npm: ["npm test --workspaces", "packages/p0/src/edited.js", (number) => `export const edited = ${number};\n`],
  cargo: ["cargo test --workspace", "crates/c0/src/edited.rs", (number) => `pub const EDITED: u64 = ${number};\n`],
};

function npmPackage(index) {
  const manifest = { name: `p${index}`, version: "1.0.0", type: "module", scripts: { test: "node --test" } };
  const test = (n) =>
    `import { add as add${n} } from "../src/m${n}.js";\ntest("${n}", () => equal(add${n}(1), ${n + 1}));\n`;
  const head = 'import { equal } from "node:assert";\nimport { test } from "node:test";\nimport "../src/edited.js";\n';
  return [
    ["package.json", JSON.stringify(manifest)],
    ["src/edited.js", SUITES.npm[2](0)],
    ["test/all.test.js", head + range(MODULES).map(test).join("")],
    ...range(MODULES).map((n) => [`src/m${n}.js`, `export const add = (value) => value + ${n};\n`]),
  ].map(([path, text]) => [`packages/p${index}/${path}`, text]);
}

/** Each depends on the one before it. */
function crate(index) {
  const below = index > 0 ? `c${index - 1} = { path = "../c${index - 1}" }\n` : "";
  const one = (n) =>
    `pub fn f${n}(x: u64) -> String { format!("{}", x + ${n}) }\n#[test]\nfn t${n}() { assert_eq!(f${n}(1), "${n + 1}"); }\n`;
  return [
    ["Cargo.toml", `[package]\nname = "c${index}"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n${below}`],
    ["src/edited.rs", index > 0 ? `pub use c${index - 1}::edited::EDITED;\n` : SUITES.cargo[2](0)],
    ["src/lib.rs", `pub mod edited;\n${range(FUNCTIONS).map(one).join("")}`],
  ].map(([path, text]) => [`crates/c${index}/${path}`, text]);
}

export async function suites(world, { report, quick }) {
  const check = ([name, [run, file]]) =>
    `[[check]]\nname = "${name}"\nrun = "${run}"\npaths = ["/${file.split("/")[0]}"]\n`;
  const files = {
    ...Object.fromEntries([...range(PACKAGES).flatMap(npmPackage), ...range(CRATES).flatMap(crate)]),
    "package.json": JSON.stringify({ name: "sample", private: true, workspaces: ["packages/*"] }),
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
    ".gitignore": "node_modules\ntarget\n",
    ".reeve/config.toml": `setup = ["npm ci"]\n${Object.entries(SUITES).map(check).join("")}`,
  };
  const cwd = world.write("sample", files);
  const shell = (line) => output("sh", ["-c", `(${line}) >/dev/null 2>&1`], { cwd, env: world.env });
  await shell("npm install && cargo test --workspace");
  await world.repository({}, "sample");

  /** From the agent's exit to the verdict, and the check's own part of that. */
  const gate = async (names, number) => {
    const edits = names.map((name) => `printf '${SUITES[name][2](number)}' > ${SUITES[name][1]}`);
    const run = await world.reeve(["run", "Edit one line", "--command", edits.join("; ")], cwd);
    if (run.verdict?.decision !== "commit") throw new Error(`It did not pass: ${JSON.stringify(run)}`);
    const own = run.verdict.checks.find((it) => it.name === names[0]).duration_ms;
    return { whole: run.status_at - run.instances[0].ended_at, own };
  };
  report("the first change, to both suites, checked cold", (await gate(Object.keys(SUITES), 1)).whole, "ms");
  const logs = join(world.home, "logs");
  const logged = () => readdirSync(logs).map((name) => readFileSync(join(logs, name), "utf8"));
  await until("a warm checkout", () => logged().some((log) => log.includes("a warm checkout")));

  for (const [name, [run, file, line]] of Object.entries(SUITES)) {
    const [mine, gated] = [[], []];
    for (const round of range(quick ? 3 : 9)) {
      world.write(cwd, { [file]: line(100 + round) });
      const start = performance.now();
      await shell(run);
      mine.push(performance.now() - start);
      gated.push(await gate([name], 100 + round));
    }
    const whole = median(gated.map((it) => it.whole));
    report(`${run}: in the user's warm checkout, median`, median(mine), "ms");
    report(`${run}: from the agent's exit to the verdict`, whole, "ms");
    report(`${run}: of that, outside the check`, median(gated.map((it) => it.whole - it.own)), "ms");
    report(`${run}: the gate over the checkout`, whole / median(mine), "times", { atMost: 1.3 });
  }
}
