// Issues and their comments. A pull request is an issue too, and takes its number from the same sequence.
import { API, authored, found, invalid, now, WEB } from "./repository.mjs";

const issues = [];
const comments = [];

export const issue = (number) => found(issues[number - 1]);

export function openIssue(login, { title, body, labels = [] }, isPull = false) {
  const resource = isPull ? "PullRequest" : "Issue";
  if (!title) throw invalid(resource, { code: "missing_field", field: "title" });
  const number = issues.length + 1;
  const html_url = `${WEB}/${isPull ? "pull" : "issues"}/${number}`;
  const made = { ...authored(login), number, html_url, state: "open", closed_at: null, comments: 0, assignees: [] };
  if (isPull) made.pull_request = { url: `${API}/pulls/${number}`, html_url };
  issues.push(editIssue({ ...made, labels: labels.map((name) => ({ name })) }, { title, body }));
  return issue(number);
}

export function editIssue(edited, { title = edited.title, body = edited.body, state = edited.state }) {
  for (const [field, text, limit] of [
    ["title", title, 256],
    ["body", body ?? "", 65536],
  ]) {
    const message = `${field} is too long (maximum is ${limit} characters)`;
    if ([...text].length > limit) throw invalid("Issue", { code: "custom", field, message });
  }
  const closed_at = state === "closed" ? (edited.closed_at ?? now()) : null;
  return Object.assign(edited, { title, body, state, closed_at, updated_at: now() });
}

/** Newest first, as GitHub lists them. */
export const inState = (state = "open") => issues.filter((it) => [it.state, "all"].includes(state)).reverse();
export const since = (list, query) => list.filter((it) => !query.since || it.updated_at >= query.since);

export const routes = {
  "GET ~/issues": ({ query }) => since(inState(query.state), query),
  "POST ~/issues": ({ login, body }) => openIssue(login, body),
  "GET ~/issues/:number": ({ number }) => issue(number),
  "PATCH ~/issues/:number": ({ number, body }) => editIssue(issue(number), body),
  "GET ~/issues/:number/comments": ({ number, query }) =>
    since(comments, query).filter((it) => it.issue_url === `${API}/issues/${issue(number).number}`),
  "POST ~/issues/:number/comments": ({ number, login, body }) => {
    const [parent, comment] = [editIssue(issue(number), {}), authored(login, body.body)];
    const html_url = `${parent.html_url}#issuecomment-${comment.id}`;
    comments.push({ ...comment, html_url, issue_url: `${API}/issues/${number}` });
    parent.comments += 1;
    return comments.at(-1);
  },
};
