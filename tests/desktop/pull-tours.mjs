// From an issue to a merged pull request, through the real `gh`. A tour calls `visit(name)` at each stop.

import assert from "node:assert/strict";
import { GitHub } from "../github/client.mjs";
import { startBus } from "./harness/bus.mjs";
import { button, field, until } from "./harness/index.mjs";

export const PULL_TOURS = { "pull requests": pullRequests };

// The repair is held in its check until the file `gate` exists.
const policy = (gate) => `land = "pr"
copy = [".env"]
[pull_request]
poll = "1s"
[[check]]
name = "unit"
run = "while grep -q least fare.py && ! test -e ${gate}; do sleep 0.1; done"
[[check]]
name = "web"
run = "false"
paths = ["web/**"]
[[check]]
name = "e2e"
run = "true"
when = "land"
`;

// Every turn adds a line, which says whether the agent was told of the failure in CI.
const AGENT = `grep -q 'expected 3' && echo '# At least 3' >> fare.py || echo '# Fares' >> fare.py`;

const named = (label) => `[aria-label='${label}']`;

async function pullRequests(world, visit) {
  const hub = await GitHub.start(world);
  const { menu } = await startBus(world);
  const files = {
    "fare.py": "def fare(km):\n    return 2 * km\n",
    ".gitignore": ".env\n",
    ".reeve/config.toml": policy(`${world.write("gates", {})}/repair`),
  };
  const path = await world.repository(files, "ferries");
  world.write(path, { ".env": "ANTHROPIC_API_KEY=of-the-team\n" });
  await hub.publish(path);
  await hub.api("POST ~/issues", { title: "Charge a <b>minimum</b> fare", body: "Short trips are too cheap." });
  await hub.api("POST ~/issues", { title: "Show the winter timetable" });
  await world.call("workspace.add", { path });
  await world.call("profile.save", { name: "script", runtime: "command", command: AGENT });
  const app = await world.launch();

  await app.click(`${named("New run")} option[value=script]`);
  await app.click(`${named("Start from")} option[value=issue]`);
  await app.see("Show the winter timetable", named("Choices"));
  await app.see(".env is copied into the worktree", named("New run"));
  await visit("composer-issue");
  await app.click(button("Charge a <b>minimum</b> fare", named("Choices")));
  await app.click(button(/^Start$/));
  await app.click(button(/^Review$/, named("Needs you")));
  const [{ id, issue }] = await world.call("operation.list");
  assert.equal(issue.number, 1);
  await app.see(/web\s+Skipped/, named("Checks"));
  await app.see(/e2e\s+Runs at landing/, named("Checks"));

  const opening = button(/^(Open pull request|Approve and open)/);
  await hub.api("POST /_test/faults", { kind: "outage" });
  await app.click(opening);
  await app.see("unreachable", named("Verdict"));
  await hub.api("DELETE /_test/faults");
  await app.click(field("Open it as a draft"));
  await visit("review-before-pull-request");
  await app.click(opening);
  await app.see("Proposed", named("Verdict"));
  const [{ number, draft, head }, ...others] = await hub.api("GET ~/pulls");
  assert.deepEqual([draft, others], [true, []]);

  const failure = { conclusion: "failure", output: { title: "1 test failed" }, log: "expected 3, got 2" };
  await hub.api("POST ~/check-runs", { name: "lint", head_sha: head.sha, conclusion: "success" });
  await hub.api("POST ~/check-runs", { name: "test", head_sha: head.sha, ...failure });
  await hub.api(`POST ~/pulls/${number}/comments`, { body: "Name the <i>constant</i>.", path: "fare.py", line: 2 });
  await hub.api(`POST ~/issues/${number}/comments`, { body: "Nice ferry!" }, "stranger");
  await app.click(button("Command Center", named("Destinations")));
  await app.see("1 check failed, 2 new comments", named("Needs you"));
  await until("the tray", async () => (await menu("1 needs you"))[1].label.startsWith("CI failed on its pull request"));
  await visit("pull-request-feedback");
  await app.click(button(/^Review$/, named("Needs you")));
  await app.see("Name the <i>constant</i>.", named("Reviews and comments"));
  await app.see("Not a member", named("stranger"));
  await visit("review-pull-request");

  await app.click(button("Dismiss", named("stranger")));
  await app.see("Handled", named("stranger"));
  await app.click(button("Send 2 to the agent"));
  await app.see("# At least 3", named("Diff"));
  await app.see(/unit\s+Running\s+(about \S+ left|\S+ so far, usually)/, named("Checks"));
  await visit("review-checking");
  world.write("gates", { repair: "" });
  await until("the repair to be pushed", async () => (await hub.api(`GET ~/pulls/${number}`)).head.sha !== head.sha);
  await world.reaches(id, "proposed");

  await app.click(button("Command Center", named("Destinations")));
  await app.see("Nothing needs you");
  await app.see(`#${number}: still a draft`, named("Fleet"));
  await app.click(`${named("Start from")} option[value=stack]`);
  await app.click(`${named("On top of")} option[value='${id}']`);
  await app.type(field("Objective"), "Round the fare");
  await app.click(button(/^Start$/));
  await app.click(button(/^Review$/, named("Needs you")));
  await app.see(/Stacked on\s+Charge a/, named("Evidence"));

  await hub.api(`POST /_test/pulls/${number}/ready`);
  await hub.api(`PUT ~/pulls/${number}/merge`, { merge_method: "squash" });
  await app.gone("Stacked on", named("Evidence"));
  await world.reaches(id, "landed");
}
