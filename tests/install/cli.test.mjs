// The CLI by itself, on a root that has only git and bubblewrap.

import assert from "node:assert/strict";
import { test } from "node:test";
import { asRoot, Person } from "./machine.mjs";

const ada = new Person("ada");

test("the CLI needs no Node and no GTK", () => {
  assert.notEqual(ada.attempt("sh", "-c", "command -v node").status, 0);
  assert.doesNotMatch(asRoot("ldconfig", "-p"), /gtk|webkit/);
  const libraries = ada.run("ldd", "/usr/local/bin/reeve");
  assert.match(libraries, /libc\.so/);
  assert.doesNotMatch(libraries, /gtk|gdk|glib|webkit|not found/);
});

test("an agent's change lands from the sandbox", () => {
  ada.run("reeve", "doctor");
  ada.landConfinedChange();
  ada.run("reeve", "stop");
});
