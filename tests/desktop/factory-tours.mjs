// Factories, teams, schedules and webhooks, as a person meets them. Each calls `visit(name)` where there is something new to see.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { button, field, role, until } from "./harness/index.mjs";
import { BUGGY } from "./sample.mjs";

export const FACTORY_TOURS = {
  "a team is made and runs the standard factory, whose handoffs are approved, read and reported": standard,
  "branches are answered and opened from their run, a role is handed over, and a step is retried": branches,
  "a schedule is written, run and paused, and a webhook hears of it": clockwork,
};

const NEEDS = "[aria-label='Needs you']";
const FLEET = "[aria-label=Fleet]";
const LOG = role("log", "Transcript");
const TAKEN = "[aria-label='Steps taken']";
const STEP = "[aria-label=Step]";

const choose = (app, label, value) => app.click(`select[aria-label='${label}'] option[value='${value}']`);

/** Shell that hands this off. */
const handOff = (summary, more) =>
  `cat >"$REEVE_HANDOFF" <<'END'\n${JSON.stringify({ outcome: "done", summary, ...more })}\nEND\n`;

const saveAgent = (world, name, command) => world.call("profile.save", { name, runtime: "command", command });

/** Presses a key that answers a request, once that has been shown for long enough. */
async function answer(app, key, words) {
  await app.enabled(button(words));
  await app.press(key);
}

async function palette(app, command) {
  await app.press("Control+k");
  await app.write(command);
  await app.see(command, "dialog [aria-selected=true]");
  await app.press("Enter");
}

const EVERY = "Every price counts";

const PLAYER = `told=$(cat)
case $REEVE_ROLE in
scout)
  case $told in *"empty basket"*) ${handOff("Sum the whole list. An empty basket costs **nothing**.", {
    criteria: [EVERY],
    decisions: ["Keep `total` a <b>plain</b> function"],
    artifacts: ["total.py"],
    next_action: "Drop the slice",
  })};; *) ${handOff("Sum the whole list.")};; esac;;
mason)
  if grep -q 1: total.py; then sed -i s/prices.1:./prices/ total.py; else echo '# Sums prices.' >>total.py; fi
  ${handOff("The slice is gone.", { verifications: [{ command: "test", passed: true }] })};;
sentinel)
  if grep -q '#' total.py; then ${handOff("Nothing to object to.")}
  else ${handOff("It works, but is not explained.", { outcome: "changes_requested", blockers: ["No comment"] })}
  fi;;
*) ${handOff("The check shows it.", { ties: [{ criterion: EVERY, evidence: "test" }] })};;
esac`;

async function standard(world, visit) {
  await world.workspace(BUGGY, "shop");
  await saveAgent(world, "player", PLAYER);
  const app = await world.launch();
  await app.resize(1440, 900);
  await app.find(field("Objective"));
  await palette(app, "Teams");
  await app.click(button("Make a team"));
  await app.find(field("Who plays verity"));
  await app.type(field("Name"), "core");
  for (const name of ["scout", "mason", "sentinel", "verity"]) await choose(app, `Who plays ${name}`, "player");
  await app.click(role("checkbox", "I approve its handoffs: scout"));
  await app.type(field("Agents at once"), "2");
  await app.type(field("Time"), "2h");
  await app.click(button("Save team"));
  await app.see("revision 1");
  const [team] = await world.call("team.list");
  assert.deepEqual([team.max_parallel, team.budget.time_ms], [2, 7_200_000]);
  await visit("team");

  await app.click(button("Start a run"));
  await app.type(field("Objective"), "Count every price");
  await app.find("select[aria-label=Sentinel]");
  await until("the team's cast", async () => (await app.all("[data-chosen='Default: player']")).length === 4);
  await visit("composer-with-a-team");
  await app.click(button("Start"));
  await app.see("Sum the whole list.", NEEDS);
  await app.see(/Scout\s+plan: Waiting for your approval/, FLEET);
  await app.click(button("Count every price", NEEDS));
  await answer(app, "n", "Send back");
  await app.type(field("What should change?"), "Think of an empty basket");
  await app.press("Enter");
  await app.see("An empty basket costs", NEEDS);
  // Focus selects it. Another click there could count as a double one.
  await app.run((item) => item.focus(), await app.find(button("Count every price", NEEDS)));
  await app.see("Keep total a <b>plain</b> function", "aside[aria-label=Handoff]");
  await visit("handoff-to-approve");

  await app.click(button("Count every price", FLEET));
  await app.see("Think of an empty basket", LOG);
  await app.enabled(button("Approve"));
  await visit("factory-run");
  await app.press("y");
  await app.see("The factory has finished: 7 steps, with 1 loop back");
  await app.see(/Mason\s+×2/, "[aria-label=Steps]");
  await visit("factory-finished");

  await app.see("Review", "[aria-label=Status]");
  await app.press("o");
  await app.see(/Ready to land[\s\S]*The check shows it[\s\S]*1 of 1 with evidence/, "[aria-label=Report]");
  await visit("factory-report");
  await app.press("k", "k", "k", "k", "k");
  await app.see(/Sent back[\s\S]*Read-only[\s\S]*Asks for changes[\s\S]*No comment/, STEP);
  await app.click(button("plan", TAKEN));
  await app.see(/Rejected[\s\S]*Accepted[\s\S]*Approved\s+By a person/, STEP);
  await visit("factory-steps");
  // The file as Scout saw it, and not as Mason left it.
  await app.click(button("total.py", STEP));
  await app.see("prices[1:]", "dialog");
  await visit("artifact");
  await app.click(button("Close", "dialog"));
  await palette(app, "Show the receipt");
  await app.see("Count every price", "dialog");
}

const PAIR = `[role.writer]
[[step]]
id = "fork"
branches = ["docs", "code"]
on_success = "sign-off"
[[step]]
id = "docs"
role = "writer"
prompt = "Write docs.txt"
[[step]]
id = "code"
run = "echo code > code.txt"
[[step]]
id = "sign-off"
kind = "human"
prompt = "Is <i>this</i> what was asked for?"
`;

async function branches(world, visit) {
  const workspace = await world.workspace({ ".reeve/factories/pair.toml": PAIR }, "shop");
  const stuck = handOff("The language is not given.", { outcome: "blocked", blockers: ["Which language?"] });
  await saveAgent(world, "asker", stuck);
  await saveAgent(world, "doer", `grep -o Welsh | head -1 >docs.txt\n${handOff("Written.")}`);
  const app = await world.launch();
  await app.resize(1440, 900);
  await app.type(field("Objective"), "Explain the till");
  await choose(app, "Agent, factory or team", "factory:pair");
  await choose(app, "Writer", "asker");
  await app.click(button("Start"));
  await app.see(/Explain the till[\s\S]*A branch waits for you[\s\S]*docs\s+Branch[\s\S]*code\s+Branch/, FLEET);
  await app.see("Which language?", NEEDS);
  assert.equal((await app.all(`${NEEDS} .ask`)).length, 1);
  assert.equal((await app.all("[aria-label='Live runs'] button")).length, 1);
  await visit("fleet-with-branches");

  const [{ id }] = await world.call("operation.list", { workspace: workspace.id });
  await app.click(button("Explain the till", FLEET));
  await app.click(button("Steps", "[aria-label=View]"));
  await app.see("Which language?", "[aria-label=Question]");
  await visit("factory-branches");
  await app.press("w");
  await app.write("Any will do\n");
  await until("it to ask again", () => app.run(() => document.querySelector(".question .field")?.value === ""));
  await app.click(button("docs", "[aria-label=Branches]"));
  await app.see(/Any will do[\s\S]*Says it is blocked/, LOG);
  await app.see("Which language?", "[aria-label=Question]");
  await app.press("h");
  await choose(app, "To", "doer");
  await app.type(field("Note"), "In Welsh");
  await visit("hand-over");
  await app.click(button("Hand over"));
  await app.see(/written by Reeve[\s\S]*Written\./, LOG);
  await app.see("Completed", "[aria-label=Status]");
  await app.press("b");

  await app.see("Is <i>this</i> what was asked for?", "[aria-label=Decision]");
  await answer(app, "n", "Reject");
  await app.type(field("Reason for the next agent"), "Not yet");
  await app.press("Enter");
  await app.see("Failed", "[aria-label=Status]");
  await palette(app, "Retry the last step");
  await app.see("Take sign-off again");
  await visit("retry-a-step");
  await app.press("y");
  await app.gone("Take sign-off again");
  await answer(app, "y", "Approve");
  const { worktree, flow } = await world.reaches(id, "review");
  assert.equal(await world.git(worktree, "grep", "--untracked", "-h", "", "--", "*.txt"), "code\nWelsh");
  assert.deepEqual(
    flow.visits.map(({ step, outcome }) => `${step} ${outcome}`),
    ["fork success", "sign-off failure", "sign-off success"],
  );
}

async function clockwork(world, visit) {
  const heard = [];
  const server = createServer(async (request, response) => {
    heard.push(await text(request));
    response.writeHead(204).end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  await world.workspace(undefined, "shop");
  await saveAgent(world, "sweeper", "echo swept > swept.txt");
  const app = await world.launch();
  await app.resize(1440, 900);
  await app.find(field("Objective"));
  await palette(app, "Webhooks");
  await app.type(field("Name"), "chat");
  await app.type(field("URL"), `http://127.0.0.1:${server.address().port}/s3cret`);
  await app.press("Enter");
  await app.click(button("Test chat"));
  await app.see(/Delivered\s+Test at .*204/, "[aria-label=Webhooks]");
  assert.doesNotMatch(await app.run(() => document.body.innerHTML), /s3cret/);
  await visit("settings-webhooks");

  await app.press("Control+9");
  await app.click(button("Make a schedule"));
  await app.type(field("Name"), "leap");
  await app.type(field("Objective"), "Sweep up");
  await app.type(field("When"), " nonsense");
  await app.find("[aria-label='Next times'] .attention");
  await app.press("Control+a");
  // A time that will not come while this runs.
  await app.write("30 9 29 2 *");
  await app.type(field("Time zone"), "Asia/Tokyo");
  await app.see(/29 Feb \d+, 09:30 GMT\+9/, "[aria-label='Next times']");
  await choose(app, "Agent, factory or team", "sweeper");
  await app.click(button("Save schedule"));
  await app.click(button("Run now"));
  await app.see(/Review\s+on request[\s\S]*Sweep up/, "[aria-label=History]");
  await until("the webhook to hear of it", () => heard.some((body) => body.includes("Sweep up")));

  // A pause makes a new revision, which must not cost the edit.
  await app.type(field("Objective"), " again");
  await app.click(button("Pause"));
  await app.see("Paused", "[aria-label=Schedules]");
  await app.see("Unsaved");
  await app.click(button("Save schedule"));
  await app.gone("Unsaved");
  const [saved] = await world.call("schedule.list");
  assert.deepEqual([saved.run.objective, saved.time_zone, saved.paused], ["Sweep up again", "Asia/Tokyo", true]);
  await visit("schedule");

  await palette(app, "Webhooks");
  await app.click(button("Remove chat"));
  await app.click(button("Remove it"));
  await app.see("No webhook is set up");
}
