// The one repository, acme/app: its bare git directory, its settings, and what the other parts share.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

export const FOLDER = resolve(process.argv[2]);
export const BARE = join(FOLDER, "app.git");
export const WEB = "https://github.com/acme/app";
export const API = "https://api.github.com/repos/acme/app";

export class Refusal extends Error {
  constructor(status, message, errors) {
    super(message);
    Object.assign(this, { status, errors });
  }
}

export const invalid = (resource, error) => new Refusal(422, "Validation Failed", [{ resource, ...error }]);

export function found(thing) {
  if (!thing) throw new Refusal(404, "Not Found");
  return thing;
}

export function git(...args) {
  const identity = ["-c", "user.name=GitHub", "-c", "user.email=noreply@github.com"];
  return execFileSync("git", [...identity, "--git-dir", BARE, ...args], { encoding: "utf8", stdio: "pipe" }).trim();
}

/** What git prints, or `undefined` if it fails. */
export function attempt(...args) {
  try {
    return git(...args);
  } catch {
    return undefined;
  }
}

export const commitOf = (ref) => attempt("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`);

let lastId = 3_000_000_000;
/** Like GitHub's, these do not fit in 31 bits. */
export const nextId = () => ++lastId;
export const now = () => new Date().toISOString().replace(/\.\d+/, "");
export const user = (login) => ({ login, id: ["user", "teammate", "stranger"].indexOf(login) + 1, type: "User" });

/** The fields of anything that somebody wrote. */
export function authored(login, body) {
  const author_association = login === "stranger" ? "NONE" : "MEMBER";
  return {
    id: nextId(),
    user: user(login),
    author_association,
    body: body ?? null,
    created_at: now(),
    updated_at: now(),
  };
}

export const settings = {
  name: "app",
  full_name: "acme/app",
  owner: { login: "acme", type: "Organization" },
  private: true,
  fork: false,
  html_url: WEB,
  clone_url: `${WEB}.git`,
  ssh_url: "git@github.com:acme/app.git",
  default_branch: "main",
  delete_branch_on_merge: false,
  permissions: { admin: false, push: true, pull: true },
};

export const routes = {
  "GET ~": () => settings,
  "PATCH ~": ({ body }) => Object.assign(settings, body),
  "GET ~/branches/*name": ({ name }) => ({
    name,
    commit: { sha: found(commitOf(`refs/heads/${name}`)) },
    protected: name === "main",
  }),
  "DELETE ~/git/refs/heads/*name": ({ name }) => {
    if (!commitOf(`refs/heads/${name}`)) throw new Refusal(422, "Reference does not exist");
    git("update-ref", "-d", `refs/heads/${name}`);
  },
};

// `main` may be created by a push, and after that moves only by a merge.
const PROTECTION = `#!/bin/sh
while read -r old _ ref; do
  case $ref:$old in
    refs/heads/main:*[!0]*)
      echo "error: GH006: Protected branch update failed for $ref."
      echo "error: Changes must be made through a pull request."
      exit 1 ;;
  esac
done
`;

mkdirSync(join(BARE, "hooks"), { recursive: true });
git("init", "--quiet", "--bare", "--template=", "--initial-branch=main");
git("config", "receive.hideRefs", "refs/pull");
git("config", "receive.autogc", "false");
git("config", "uploadpack.allowAnySHA1InWant", "true");
writeFileSync(join(BARE, "hooks/pre-receive"), PROTECTION, { mode: 0o755 });
