// Pull requests, over the branches of the bare repository, with their reviews and merges.
import { editIssue, inState, issue, openIssue, since } from "./issues.mjs";
import { API, attempt, authored, commitOf, found, git, invalid, now, Refusal, settings } from "./repository.mjs";

const pulls = new Map();
const REVIEW_STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" };

const pull = (number) => found(pulls.get(Number(number)));
const open = () => [...pulls.values()].filter((it) => it.issue.state === "open");
const refuse = (message) => invalid("PullRequest", { code: "custom", message });

function tip(branch, field) {
  const sha = commitOf(`refs/heads/${branch}`);
  if (!sha) throw invalid("PullRequest", { code: "invalid", field });
  return sha;
}

/** While it is open, `refs/pull/N/head` follows the branch. */
function setState(it, state) {
  const ref = `refs/pull/${it.issue.number}/head`;
  if (state === "open") git("symbolic-ref", ref, `refs/heads/${it.head}`);
  else git("update-ref", "--no-deref", ref, it.sha);
  editIssue(it.issue, { state });
}

/** Takes in what was pushed. The loss of either branch closes a pull request. */
export function refresh() {
  if (open().length === 0) return;
  const listed = git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads");
  const tips = new Map(listed.split("\n").map((line) => line.split(" ")));
  for (const it of open()) {
    const [sha, baseSha] = [tips.get(it.head), tips.get(it.base)];
    if (!sha || !baseSha) setState(it, "closed");
    else if (sha !== it.sha || baseSha !== it.baseSha) {
      if (sha !== it.sha) editIssue(it.issue, {});
      Object.assign(it, { sha, baseSha, tree: undefined });
    }
  }
}

/** Empty if the branches conflict. */
function mergedTree(it) {
  it.tree ??= attempt("merge-tree", "--write-tree", it.baseSha, it.sha) ?? "";
  return it.tree;
}

/** As a list has it, without what only a single pull request is told with. */
function summary(it) {
  const { pull_request, comments, ...shared } = it.issue;
  const side = (owner, ref, sha) => {
    const fork = { full_name: `${owner}/app`, owner: { login: owner }, fork: true };
    const repo = owner === "acme" ? settings : { ...settings, ...fork };
    return { label: `${owner}:${ref}`, ref, sha, repo, user: repo.owner };
  };
  const [head, base] = [side(it.owner, it.head, it.sha), side("acme", it.base, it.baseSha)];
  const merge = { merged_at: it.mergedAt ?? null, merge_commit_sha: it.mergeSha ?? null };
  return { ...shared, url: pull_request.url, draft: it.draft, head, base, ...merge };
}

function whole(it) {
  const mergeable = it.issue.state === "open" ? mergedTree(it) !== "" : null;
  const mergeable_state = { true: "clean", false: "dirty", null: "unknown" }[mergeable];
  const counts = { comments: it.issue.comments, review_comments: it.comments.length };
  return { ...summary(it), merged: Boolean(it.mergedAt), mergeable, mergeable_state, ...counts };
}

/** A head such as `teammate:fix` is said to be in a fork, though its branch is kept with the others. */
function create({ login, body }) {
  const [head, owner = "acme"] = String(body.head).split(":").reverse();
  const [sha, baseSha] = [tip(head, "head"), tip(body.base, "base")];
  if (open().some((it) => it.head === head && it.base === body.base)) {
    throw refuse(`A pull request already exists for ${owner}:${head}.`);
  }
  if (git("rev-list", "--count", `${baseSha}..${sha}`) === "0") {
    throw refuse(`No commits between ${body.base} and ${head}`);
  }
  const sides = { owner, head, sha, base: body.base, baseSha };
  const it = { issue: openIssue(login, body, true), ...sides, draft: Boolean(body.draft), reviews: [], comments: [] };
  pulls.set(it.issue.number, it);
  setState(it, "open");
  return whole(it);
}

function edit({ number, body: { base, state, ...text } }) {
  const it = pull(number);
  if (state === "open" && (it.mergedAt || !commitOf(`refs/heads/${it.head}`))) {
    throw refuse(`state cannot be changed. The ${it.head} branch has been merged or deleted.`);
  }
  if (base && it.issue.state !== "open") throw refuse("Cannot change the base branch of a closed pull request.");
  if (base) Object.assign(it, { baseSha: tip(base, "base"), base, tree: undefined });
  if (state) setState(it, state);
  editIssue(it.issue, text);
  refresh();
  return whole(it);
}

/** A rebase is made as a squash, which is the same for one commit. */
function merge({ number, body: { merge_method = "merge", sha, commit_title } }) {
  const it = pull(number);
  if (it.draft) throw new Refusal(405, "Pull Request is still a draft");
  if (it.issue.state !== "open" || !mergedTree(it)) throw new Refusal(405, "Pull Request is not mergeable");
  if (sha && sha !== it.sha) throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
  const parents = (merge_method === "merge" ? [it.baseSha, it.sha] : [it.baseSha]).flatMap((parent) => ["-p", parent]);
  const commit = git("commit-tree", it.tree, ...parents, "-m", commit_title ?? `${it.issue.title} (#${number})`);
  git("update-ref", `refs/heads/${it.base}`, commit, it.baseSha);
  Object.assign(it, { mergeSha: commit, mergedAt: now() });
  setState(it, "closed");
  const closes = it.issue.body?.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? (?:acme\/app)?#(\d+)/gi) ?? [];
  for (const [, closed] of it.base === settings.default_branch ? closes : []) {
    if (inState().some((other) => other.number === Number(closed))) editIssue(issue(closed), { state: "closed" });
  }
  if (settings.delete_branch_on_merge) {
    for (const above of open().filter((other) => other.base === it.head)) above.base = it.base;
    git("update-ref", "-d", `refs/heads/${it.head}`);
  }
  return { sha: commit, merged: true, message: "Pull Request successfully merged" };
}

function comment(it, login, { body, path, line = null, side = "RIGHT", in_reply_to }, review) {
  const parent = in_reply_to && found(it.comments.find((other) => other.id === Number(in_reply_to)));
  const place = parent ? { ...parent, in_reply_to_id: parent.id } : { path, line, original_line: line, side };
  const made = { ...place, ...authored(login, body), commit_id: it.sha, pull_request_review_id: review };
  const links = { html_url: `${it.issue.html_url}#discussion_r${made.id}`, pull_request_url: summary(it).url };
  it.comments.push({ diff_hunk: `@@ -${line ?? 1} +${line ?? 1} @@`, ...made, ...links });
  return it.comments.at(-1);
}

function review(it, login, { body = "", event = "COMMENT", comments = [] }) {
  const { created_at, updated_at, ...made } = authored(login, body);
  const html_url = `${it.issue.html_url}#pullrequestreview-${made.id}`;
  it.reviews.push({ ...made, state: REVIEW_STATES[event], commit_id: it.sha, submitted_at: created_at, html_url });
  for (const each of comments) comment(it, login, each, made.id);
  editIssue(it.issue, {});
  return it.reviews.at(-1);
}

export const routes = {
  "GET ~/pulls": ({ query: { state, head, base } }) =>
    inState(state)
      .flatMap((it) => pulls.get(it.number) ?? [])
      // GitHub ignores a head that names no owner.
      .filter((it) => (!head?.includes(":") || head === `${it.owner}:${it.head}`) && (!base || base === it.base))
      .map(summary),
  "POST ~/pulls": create,
  "GET ~/pulls/:number": ({ number }) => whole(pull(number)),
  "PATCH ~/pulls/:number": edit,
  "PUT ~/pulls/:number/merge": merge,
  "GET ~/pulls/:number/commits": ({ number }) =>
    git("log", "--reverse", "--format=%H %s", `${pull(number).baseSha}..${pull(number).sha}`)
      .split("\n")
      .map((line) => ({ sha: line.slice(0, 40), url: `${API}/commits`, commit: { message: line.slice(41) } })),
  "GET ~/pulls/:number/reviews": ({ number }) => pull(number).reviews,
  "POST ~/pulls/:number/reviews": ({ number, login, body }) => review(pull(number), login, body),
  "GET ~/pulls/:number/comments": ({ number, query }) => since(pull(number).comments, query),
  // A comment on its own comes with an empty review.
  "POST ~/pulls/:number/comments": ({ number, login, body }) =>
    comment(pull(number), login, body, review(pull(number), login, {}).id),
  // REST has no way to do this.
  "POST /_test/pulls/:number/ready": ({ number }) => whole(Object.assign(pull(number), { draft: false })),
};
