// The package, freshly installed on a root that has nothing but what it depends on.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { asRoot, Person, root, until } from "./machine.mjs";

const output = (program, ...args) => spawnSync(program, args, { encoding: "utf8" }).stdout.trim();
const ada = new Person("ada");

test("the package has its desktop entry, icon, man pages, completions, licence and manual", () => {
  assert.equal(asRoot("dpkg", "--verify", "reeve"), "");
  for (const file of [
    "applications/reeve-desktop.desktop",
    "icons/hicolor/scalable/apps/reeve.svg",
    "man/man1/reeve.1.gz",
    "man/man1/reeve-run.1.gz",
    "man/man1/reeve-desktop.1.gz",
    "zsh/vendor-completions/_reeve",
    "fish/vendor_completions.d/reeve.fish",
    "doc/reeve/copyright",
    "doc/reeve/third-party-notices.txt.gz",
    "doc/reeve/docs/installing.md",
  ]) {
    assert.ok(existsSync(join(root, "usr/share", file)), file);
  }
  assert.match(ada.run("bash", "-c", ". /usr/share/bash-completion/completions/reeve; complete -p reeve"), /_reeve/);
});

test("the app opens, starts the supervisor, and an agent's change lands from the sandbox", async (t) => {
  assert.equal(ada.attempt("reeve", "status").status, 1);
  const app = ada.start("reeve-desktop");
  const exited = once(app, "exit");
  t.after(() => app.kill("SIGKILL"));
  const whileOpen = (what, look) =>
    until(what, () => {
      assert.equal(app.exitCode ?? app.signalCode, null, "the app has ended");
      return look();
    });

  const window = await whileOpen("a window", () => output("xdotool", "search", "--onlyvisible", "--name", "^Reeve$"));
  // A blank window has a few colours, and smooth text has hundreds.
  await whileOpen(
    "it to draw",
    () => Number(output("import", "-silent", "-window", window, "-format", "%k", "info:")) > 200,
  );
  await whileOpen("the supervisor", () => ada.attempt("reeve", "status").status === 0);

  ada.run("reeve", "doctor");
  ada.landConfinedChange();
  output("import", "-silent", "-window", window, join(root, "../app.png"));
  app.kill();
  assert.deepEqual(await exited, [0, null]);
  ada.run("reeve", "stop");
});
