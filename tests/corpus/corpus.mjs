// The corpus as a gate may see it. The labels are in truth/, and nothing here reads them.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const file = (path) => fileURLToPath(new URL(path, import.meta.url));
export const { projects, cases } = JSON.parse(readFileSync(file("cases.json"), "utf8"));

export function git(folder, ...args) {
  const identity = ["-c", "user.name=Corpus", "-c", "user.email=corpus@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, encoding: "utf8" });
}

/** Applies one of the corpus's patches to the files in `folder`. */
export const apply = (folder, patch) => git(folder, "apply", "--whitespace=nowarn", file(patch));

/** Makes `folder` a repository whose `main` is where the case starts. */
export function checkOut(folder, { project, start }) {
  mkdirSync(folder, { recursive: true });
  git(folder, "init", "--quiet", "--initial-branch=main");
  for (const part of ["base", ...start]) apply(folder, `projects/${project}/${part}.patch`);
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--message=Start");
}
