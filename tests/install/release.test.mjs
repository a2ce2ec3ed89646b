// The scripts that check and sign a release. `scripts/test` runs these.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash, generateKeyPairSync, verify } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const scripts = fileURLToPath(new URL("../../scripts", import.meta.url));
const run = (script, ...args) => spawnSync(join(scripts, script), args, { encoding: "utf8" });

function folderOf(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "reeve-release-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Checks a project whose crates have these licences, and whose npm packages are as the lock file has them. */
function checkLicences(t, crates, packages) {
  const manifest = (name, rest) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2024"\n${rest}\n`;
  const needs = Object.keys(crates).map((name) => `${name} = { path = "../${name}" }`);
  const files = {
    "app/Cargo.toml": manifest("app", `[workspace]\n[dependencies]\n${needs.join("\n")}`),
    "app/src/lib.rs": "",
    "app/package-lock.json": JSON.stringify({ packages }),
  };
  for (const [name, licence] of Object.entries(crates)) {
    files[`${name}/Cargo.toml`] = manifest(name, licence ? `license = "${licence}"` : "");
    files[`${name}/src/lib.rs`] = "";
  }
  const app = join(folderOf(t, files), "app");
  assert.equal(spawnSync("cargo", ["generate-lockfile", "--offline"], { cwd: app }).status, 0);
  return run("check-licences", app);
}

test("a dependency passes if one of its choices of licence is allowed", (t) => {
  const crates = { choice: "GPL-3.0-only OR MIT", slash: "MIT/Apache-2.0", both: "(MIT OR Zlib) AND Unicode-3.0" };
  const { status, stdout } = checkLicences(t, crates, {
    "": { dependencies: { widget: "1" }, devDependencies: { tool: "1" } },
    "node_modules/widget": { version: "1.0.0", license: "ISC" },
    "node_modules/tool": { version: "1.0.0", license: "GPL-3.0-only", dev: true },
  });
  assert.deepEqual([status, stdout], [0, "All 4 dependencies have an allowed licence.\n"]);
});

test("a bad, missing or unreadable licence fails the check, however deep it lies", (t) => {
  const crates = { both: "MIT AND AGPL-3.0-only", fine: "MIT", gpl: "GPL-2.0-only", silent: null };
  const { status, stderr } = checkLicences(t, crates, {
    "": { dependencies: { widget: "1", vague: "1" } },
    "node_modules/widget": { version: "1.0.0", license: "MIT", dependencies: { inner: "2" } },
    "node_modules/widget/node_modules/inner": { version: "2.0.0", license: "SSPL-1.0" },
    "node_modules/inner": { version: "1.0.0", license: "MIT", dev: true },
    "node_modules/vague": { version: "1.0.0", license: "SEE LICENSE IN EULA" },
  });
  assert.equal(status, 1);
  assert.deepEqual(stderr.match(/^\S+ \d.*/gm), [
    "both 1.0.0: MIT AND AGPL-3.0-only is not allowed",
    "gpl 1.0.0: GPL-2.0-only is not allowed",
    "silent 1.0.0: it names no licence",
    "inner 2.0.0: SSPL-1.0 is not allowed",
    'vague 1.0.0: "SEE LICENSE IN EULA" is no SPDX expression',
  ]);
});

const privateKey = (...kind) => generateKeyPairSync(...kind).privateKey.export({ type: "pkcs8", format: "pem" });

test("the manifest is signed, and describes each file of its version", (t) => {
  const expected = [
    ["Reeve_1.2.3_aarch64.dmg", "dmg", "macos-aarch64"],
    ["Reeve_1.2.3_amd64.AppImage", "appimage", "linux-x86_64"],
    ["reeve-1.2.3-linux-x86_64.cdx.json", "sbom", "linux-x86_64"],
    ["reeve-cli-1.2.3-macos-aarch64.tar.gz", "cli", "macos-aarch64"],
    ["reeve_1.2.3_arm64.deb", "deb", "linux-aarch64"],
  ];
  const contents = Object.fromEntries(expected.map(([name]) => [name, name]));
  const folder = folderOf(t, { ...contents, "reeve_1.2.2_amd64.deb": "", "key.pem": privateKey("ed25519") });
  assert.equal(run("sign-release", join(folder, "key.pem"), "1.2.3", folder).status, 0);

  const { payloadType, payload, signatures } = JSON.parse(readFileSync(join(folder, "release.json"), "utf8"));
  const signed = Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${atob(payload).length} ${atob(payload)}`);
  assert.ok(verify(null, signed, readFileSync(join(folder, "release.pub")), Buffer.from(signatures[0].sig, "base64")));
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const files = expected.map(([name, kind, platform]) => ({
    name,
    kind,
    platform,
    size: name.length,
    sha256: sha256(name),
  }));
  assert.deepEqual(JSON.parse(atob(payload)), { version: "1.2.3", files });
});

test("nothing is signed with another kind of key, or for a version with no files", (t) => {
  const keys = { "good.pem": privateKey("ed25519"), "bad.pem": privateKey("ec", { namedCurve: "P-256" }) };
  const folder = folderOf(t, { ...keys, "reeve_1.2.3_amd64.deb": "" });
  for (const [key, version, why] of [
    ["bad.pem", "1.2.3", /is no Ed25519 private key/],
    ["good.pem", "1.2.4", /has no release file of version 1\.2\.4/],
  ]) {
    const { status, stderr } = run("sign-release", join(folder, key), version, folder);
    assert.equal(status, 1);
    assert.match(stderr, why);
  }
});
