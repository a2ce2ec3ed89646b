// Finds the code of others that Reeve is made of. It compiles nothing, and asks only about this platform.
//
// A component is {purl, name, version, licence, folder, hash?, needs}, where `needs` is a set of other components.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const read = (...path) => readFileSync(join(...path), "utf8");
const output = (root, program, ...args) =>
  execFileSync(program, args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });

function component(type, name, version, details) {
  const purl = `pkg:${type}/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;
  return { purl, name, version, needs: new Set(), ...details };
}

/** C libraries that a crate carries and compiles, whose licences its manifest does not give. */
const CARRIED = {
  "libgit2-sys": ({ folder }) =>
    component(
      "generic",
      "libgit2",
      /LIBGIT2_VERSION\s+"(.+)"/.exec(read(folder, "libgit2/include/git2/version.h"))[1],
      {
        // The exception lets any program link with it, under any terms.
        licence: "GPL-2.0-only WITH GCC-exception-2.0",
        folder: join(folder, "libgit2"),
      },
    ),
  "libsqlite3-sys": ({ folder }) =>
    component("generic", "sqlite", /SQLITE_VERSION\s+"(.+)"/.exec(read(folder, "sqlite3/sqlite3.h"))[1], {
      licence: "blessing",
      folder: join(folder, "sqlite3"),
    }),
};

/** Every crate of the workspace's build, tests and build scripts included, by `NAME vVERSION`. */
export function crates(root) {
  const host = output(root, "rustc", "--print", "host-tuple").trim();
  const metadata = output(root, "cargo", "metadata", "--locked", "--format-version=1", `--filter-platform=${host}`);
  const locked = read(root, "Cargo.lock").matchAll(/name = "(.+)"\nversion = "(.+)"\nsource = .+\nchecksum = "(.+)"/g);
  const checksums = new Map([...locked].map(([, name, version, checksum]) => [`${name} v${version}`, checksum]));
  const { packages, workspace_members: members } = JSON.parse(metadata);
  const found = new Map();
  for (const { id, name, version, license, manifest_path, authors } of packages) {
    const [key, own] = [`${name} v${version}`, members.includes(id)];
    // Ours are in no registry, where another crate may have the same name.
    const crate = component(own ? "generic" : "cargo", name, version, {
      // Cargo still takes the old way to write OR.
      licence: license?.replace(/\s*\/\s*/g, " OR "),
      folder: join(manifest_path, ".."),
      hash: checksums.has(key) ? { alg: "SHA-256", content: checksums.get(key) } : undefined,
      own,
      authors,
    });
    if (Object.hasOwn(CARRIED, name)) crate.needs.add(CARRIED[name](crate));
    found.set(key, crate);
  }
  return found;
}

/** The package's crate, which now needs what is linked into it when it is built by itself. */
function linked(root, all, name) {
  const options = ["--edges=normal,no-proc-macro", "--prefix=depth", "--format=:{p}", "--color=never"];
  const tree = output(root, "cargo", "tree", "--locked", `--package=${name}`, ...options);
  const path = [];
  for (const [, depth, key] of tree.matchAll(/^(\d+):(\S+ \S+)/gm)) {
    path[depth] = all.get(key);
    path[depth - 1]?.needs.add(path[depth]);
  }
  return path[0];
}

/** The npm packages that the UI needs at run time. */
export function uiPackages(root) {
  const { packages } = JSON.parse(read(root, "package-lock.json"));
  const found = new Map();
  const hasOnlyTypes = (name) => name.startsWith("@types/") || name === "csstype";
  // As Node looks: in the package's own node_modules, and then in each above it.
  const locate = (from, name) => {
    const path = join(from, "node_modules", name);
    if (packages[path]) return path;
    if (!from) throw new Error(`package-lock.json lacks ${name}`);
    return locate(from.slice(0, Math.max(0, from.lastIndexOf("/node_modules/"))), name);
  };
  const needs = (from) =>
    Object.keys(packages[from].dependencies ?? {})
      .filter((name) => !hasOnlyTypes(name))
      .map((name) => visit(name, locate(from, name)));
  const visit = (name, path) => {
    const { version, license, integrity } = packages[path];
    const key = `${name}@${version}`;
    if (!found.has(key)) {
      const digest = /^sha512-(\S+)/.exec(integrity ?? "")?.[1];
      const hash = digest && { alg: "SHA-512", content: Buffer.from(digest, "base64").toString("hex") };
      found.set(key, component("npm", name, version, { licence: license, folder: join(root, path), hash }));
      found.get(key).needs = new Set(needs(path));
    }
    return found.get(key);
  };
  return needs("");
}

/** These and all that they need, in a fixed order. */
export function withNeeds(components) {
  const all = new Set(components);
  for (const { needs } of all) for (const need of needs) all.add(need);
  return [...all].sort((a, b) => (a.purl < b.purl ? -1 : 1));
}

/** The programs that are shipped: `reeve`, and with `app` also `reeve-desktop`. */
export function programs(root, { app }) {
  const all = crates(root);
  const cli = linked(root, all, "reeve-cli");
  if (!app) return [cli];
  const desktop = linked(root, all, "reeve-desktop");
  for (const need of uiPackages(root)) desktop.needs.add(need);
  return [cli, desktop];
}
