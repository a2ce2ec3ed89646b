// The root that scripts/test-install made, and the people who use it.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = process.env.REEVE_TEST_ROOT;
assert.ok(root, "scripts/test-install runs these tests");
const enter = fileURLToPath(new URL("enter", import.meta.url));
const PATIENCE_MS = 300_000;

/** Gives the exit code and the output, whatever they are. */
function attempt(user, command) {
  const { status, stdout, stderr, error } = spawnSync(enter, [root, user, ...command], {
    encoding: "utf8",
    timeout: PATIENCE_MS,
  });
  return { status, stdout, stderr, story: `${command.join(" ")}\n${error ?? ""}${stdout}${stderr}` };
}

function succeed({ status, stdout, story }) {
  assert.equal(status, 0, story);
  return stdout.trim();
}

export const asRoot = (...command) => succeed(attempt("root", command));

export async function until(what, look) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(300)) {
    const found = look();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** A new, ordinary user, whose commands run in a repository of one commit. */
export class Person {
  constructor(name) {
    this.name = name;
    this.data = `/home/${name}/.local/share/reeve`;
    asRoot("useradd", "--create-home", "--shell", "/bin/bash", name);
    succeed(attempt(name, ["git", "init", "--initial-branch=main", "project"]));
    this.run("git", "config", "--global", "user.name", name);
    this.run("git", "config", "--global", "user.email", `${name}@example.com`);
    this.run("sh", "-c", "echo '# Project' >README.md && git add . && git commit -m Begin");
    assert.notEqual(this.run("id", "-u"), "0");
  }

  attempt(...command) {
    return attempt(this.name, ["env", "-C", "project", ...command]);
  }

  run(...command) {
    return succeed(this.attempt(...command));
  }

  reeve(...args) {
    return JSON.parse(this.run("reeve", "--json", ...args));
  }

  /** The child is the program itself, since each step on the way to it is an exec. */
  start(...command) {
    return spawn(enter, [root, this.name, ...command], { stdio: ["ignore", "ignore", "inherit"] });
  }

  /** Gives Claude Code an objective, and the model these steps (see tests/model). */
  ask(objective, steps, ...options) {
    const scripted = `${objective} <steps>${JSON.stringify(steps)}</steps>`;
    return this.reeve("run", scripted, "--agent", "claude", "--permissions", "auto", ...options);
  }

  /** Lands a change in which the agent reports what it can reach, and checks that against what the user can. */
  landConfinedChange() {
    const escaped = `/var/tmp/escaped-${this.name}`;
    const probe = [
      `if touch ${escaped} 2>/dev/null; then echo wrote outside; else echo cannot write outside; fi`,
      `if [ -e ${this.data}/reeve.db ]; then echo sees the database; else echo cannot see the database; fi`,
      "readlink /proc/self/ns/pid",
    ].join("; ");
    const steps = [{ write: { path: "hello.txt", content: "Hello\n" } }, { shell: `(${probe}) >reach.txt` }];
    const run = this.ask("Say hello", steps, "--check", "grep -q Hello hello.txt", "--land");
    assert.equal(run.status, "landed");
    assert.ok(!run.unconfined);
    assert.equal(this.run("git", "show", "main:hello.txt"), "Hello");
    assert.equal(this.run("git", "status", "--porcelain"), "");

    const inside = this.run("git", "show", "main:reach.txt").split("\n");
    assert.deepEqual(inside.slice(0, 2), ["cannot write outside", "cannot see the database"]);
    assert.ok(!existsSync(join(root, escaped)));
    const outside = this.run("sh", "-c", probe).split("\n");
    assert.deepEqual(outside.slice(0, 2), ["wrote outside", "sees the database"]);
    assert.match(inside[2], /^pid:/);
    assert.notEqual(inside[2], outside[2]);
    return run;
  }

  /** The format of the database on disk, from SQLite's header. Only for when no supervisor runs. */
  databaseFormat() {
    return readFileSync(join(root, this.data, "reeve.db")).readUInt32BE(60);
  }
}
