// Check runs, commit statuses, and the logs of the Actions jobs that check runs stand for.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { BARE, commitOf, FOLDER, found, nextId, now, Refusal, WEB } from "./repository.mjs";

const runs = [];
const statuses = [];
const logs = new Map();

const run = (id) => found(runs.find((it) => it.id === Number(id)));
/** Newest first, and only the newest of each name. */
const latest = (list, name) =>
  list.toReversed().filter((it, at, all) => all.findIndex((o) => o[name] === it[name]) === at);

function commit(ref) {
  const sha = commitOf(ref.replace(/^pull\//, "refs/pull/"));
  if (!sha) throw new Refusal(422, `No commit found for SHA: ${ref}`);
  return sha;
}

/** `log` is the stand-in's own field. A run without one belongs to another app than Actions, and has no job. */
function update(it, { log, output, ...fields }) {
  Object.assign(it, fields, { output: { ...it.output, ...output } });
  if (it.conclusion) Object.assign(it, { status: "completed", completed_at: now() });
  if (log !== undefined) {
    logs.set(it.id, log);
    it.app = { slug: "github-actions", name: "GitHub Actions" };
    it.html_url = `${WEB}/actions/runs/1/job/${it.id}`;
    it.details_url = it.html_url;
  }
  return it;
}

function create(fields) {
  const id = nextId();
  const links = { html_url: `${WEB}/runs/${id}`, details_url: "https://ci.example.com", app: { slug: "other-ci" } };
  const output = { title: null, summary: null, text: null, annotations_count: 0 };
  runs.push({ id, status: "queued", conclusion: null, started_at: now(), completed_at: null, output, ...links });
  return update(runs.at(-1), { ...fields, head_sha: commit(fields.head_sha) });
}

/** Runs a shell command on the files of a commit, as a job would. */
function job({ body: { ref, name, run: script } }) {
  const [head_sha, cwd] = [commit(ref), mkdtempSync(join(FOLDER, "job-"))];
  execFileSync("sh", ["-c", 'git --git-dir "$0" archive "$1" | tar -x', BARE, head_sha], { cwd });
  const { status, stdout } = spawnSync("sh", ["-ec", `exec 2>&1\n${script}`], { cwd, encoding: "utf8" });
  rmSync(cwd, { recursive: true });
  const ending = status === 0 ? "" : `##[error]Process completed with exit code ${status}.\n`;
  const log = `##[group]Run ${script}\n##[endgroup]\n${stdout}${ending}`;
  return create({ name, head_sha, conclusion: status === 0 ? "success" : "failure", log });
}

function combined({ ref }) {
  const sha = commit(ref);
  const all = latest(
    statuses.filter((it) => it.sha === sha),
    "context",
  );
  const has = (...states) => all.some((it) => states.includes(it.state));
  // With no status at all, GitHub says pending.
  const state = has("error", "failure") ? "failure" : has("pending") || all.length === 0 ? "pending" : "success";
  return { state, sha, total_count: all.length, statuses: all };
}

export const routes = {
  "POST ~/check-runs": ({ body }) => create(body),
  "GET ~/check-runs/:id": ({ id }) => run(id),
  "PATCH ~/check-runs/:id": ({ id, body }) => update(run(id), body),
  "GET ~/check-runs/:id/annotations": ({ id }) => run(id).output.annotations ?? [],
  "GET ~/commits/*ref/check-runs": ({ ref, query }) => {
    const sha = commit(ref);
    const all = runs.filter((it) => it.head_sha === sha);
    const check_runs = query.filter === "all" ? all.reverse() : latest(all, "name");
    return { total_count: check_runs.length, check_runs };
  },
  "POST ~/statuses/:ref": ({ ref, body }) => {
    const blank = { context: "default", description: null, target_url: null };
    statuses.push({ id: nextId(), ...blank, ...body, sha: commit(ref), created_at: now(), updated_at: now() });
    return statuses.at(-1);
  },
  "GET ~/commits/*ref/status": combined,
  "GET ~/actions/jobs/:id/logs": ({ id }) =>
    found(logs.has(Number(id))) && new URL(`https://logs.example.com/job/${id}`),
  // As Actions stores it: a byte order mark, and the time before each line.
  "GET /job/:id": ({ id }) => {
    const stamp = run(id).started_at.replace("Z", ".0000000Z");
    return `\ufeff${logs.get(Number(id)).replace(/^(?=.)/gm, `${stamp} `)}`;
  },
  "POST /_test/jobs": job,
};
