// One person's data, through an upgrade, a rollback, another upgrade and the package's removal.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { asRoot, Person, root, until } from "./machine.mjs";

const grace = new Person("grace");
const purge = () => asRoot("apt-get", "purge", "-y", "reeve");
const statuses = () => Object.fromEntries(grace.reeve("list").map(({ id, status }) => [id, status]));
const checksums = () => grace.run("sh", "-c", `find ${grace.data} -type f -exec sha256sum {} + | sort`);

/** Gives the version that is now installed. */
function install(which) {
  asRoot("apt-get", "install", "-y", "--allow-downgrades", "--no-install-recommends", `/opt/${which}.deb`);
  return grace.run("reeve", "--version").split(" ")[1];
}

function assertWhole(run) {
  assert.match(grace.run("reeve", "logs", run.id), /hello\.txt/);
  assert.match(grace.run("reeve", "diff", run.id), /^\+Hello$/m);
  assert.equal(grace.reeve("profile", "show", "scribe").instructions, "Write plainly");
}

// Each step builds on the one before, so the first that fails ends the story.
let broken = false;
function step(name, body) {
  test(name, async (t) => {
    if (broken) return t.skip("an earlier step failed");
    broken = true;
    await body();
    broken = false;
  });
}

let previous, current, landed, working;

step("the previous release lands one run, and has another at work", async () => {
  purge();
  previous = install("previous");
  grace.run("reeve", "profile", "create", "scribe", "--runtime", "claude", "--instructions", "Write plainly");
  landed = grace.landConfinedChange();
  const steps = [
    { shell: "echo 1 >before.txt; until [ -e /var/tmp/upgraded ]; do sleep 0.2; done", args: { timeout: 600_000 } },
    { write: { path: "after.txt", content: "2\n" } },
  ];
  working = grace.ask("Work through the upgrade", steps, "--check", "test -s after.txt", "--detach");
  await until("the agent to begin", () => {
    const { status, worktree } = grace.reeve("show", working.id);
    assert.ok(!["failed", "review", "completed"].includes(status), status);
    return worktree && existsSync(join(root, worktree, "before.txt"));
  });
});

step("after an upgrade, the CLI says that the supervisor is older", () => {
  current = install("new");
  assert.notEqual(current, previous);
  const { stderr, story } = grace.attempt("reeve", "list");
  assert.ok(stderr.includes(previous) && stderr.includes("reeve restart"), story);
  assert.equal(grace.reeve("status").version, previous);
});

step("a restart resumes the run, which lands, and the data is whole", () => {
  assert.deepEqual(grace.reeve("restart", "--now"), { from: previous, to: current, resumed: [working.id], left: [] });
  writeFileSync(join(root, "var/tmp/upgraded"), "");
  assert.equal(grace.reeve("wait", working.id).status, "review");
  grace.reeve("land", working.id);
  assert.equal(grace.run("git", "show", "main:before.txt", "main:after.txt"), "1\n2");
  assert.deepEqual(statuses(), { [landed.id]: "landed", [working.id]: "landed" });
  assertWhole(landed);
  assert.equal(grace.reeve("journal", "verify").intact, true);
});

step("after a downgrade, the previous release opens the data as it left it", () => {
  const { format, kept } = grace.reeve("downgrade", "--yes");
  assert.equal(grace.attempt("reeve", "status").status, 1);
  assert.equal(grace.databaseFormat(), format);
  assert.ok(existsSync(join(root, kept)), "the newer database is kept");
  assert.equal(install("previous"), previous);
  assert.deepEqual(statuses(), { [landed.id]: "landed", [working.id]: "interrupted" });
  assertWhole(landed);
  assert.equal(grace.run("git", "show", "main:after.txt"), "2");
  grace.run("reeve", "stop");
});

step("a second upgrade opens it again", () => {
  assert.equal(install("new"), current);
  assert.deepEqual(statuses(), { [landed.id]: "landed", [working.id]: "interrupted" });
  assertWhole(landed);
  assert.equal(grace.reeve("journal", "verify").intact, true);
  grace.run("reeve", "stop");
});

step("a purge removes the programs and no data, which opens after another install", () => {
  const before = checksums();
  assert.match(before, /reeve\.db$/m);
  purge();
  assert.equal(asRoot("find", "/usr", "/etc", "-name", "*reeve*"), "");
  assert.equal(checksums(), before);
  install("new");
  assert.deepEqual(statuses(), { [landed.id]: "landed", [working.id]: "interrupted" });
  assertWhole(landed);
  assert.equal(grace.reeve("journal", "verify").intact, true);
  grace.run("reeve", "stop");
});
