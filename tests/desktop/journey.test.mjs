import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { alive, button, field, role, scenario, until } from "./harness/index.mjs";
import { BUGGY, blockedRun, FIX, FIXED } from "./sample.mjs";

const NEEDS = "[aria-label='Needs you']";
const STATUS = "[aria-label=Status]";

/** Puts the fix where the model server finds it by name, so that an objective is short to type. */
function scriptFix(name) {
  writeFileSync(join(process.env.MODEL_SCRIPTS, `${name}.json`), FIX.replace(/<\/?steps>/g, ""));
  return `[[${name}]]`;
}

scenario("a new user goes from adding a workspace to a landed change", async (world) => {
  const repository = await world.repository(BUGGY);
  const app = await world.launch();

  await app.type(field("Repository path"), world.scratch);
  await app.click(button("Add workspace"));
  await app.see("not_a_repository");
  await app.type(field("Repository path"), "/sample");
  await app.click(button("Add workspace"));

  await app.type(field("Objective"), `Count every price\n${scriptFix("by-mouse")}`);
  await app.click("select[aria-label=Permissions] option[value=ask]");
  await app.click(button(/^Start/));
  await app.see("sed -i s/prices.1:./prices/ total.py", NEEDS);
  await app.click(button("Count every price", "[aria-label='Live runs']"));
  await app.see("The first price is skipped.", role("log", "Transcript"));
  await app.click(button("Allow once"));
  await app.see("Every price counts now.", role("log", "Transcript"));

  await app.click(button("Review change"));
  await app.see("return sum(prices)", "[aria-label=Diff]");
  await app.see("test", "[aria-label=Checks]");
  assert.equal(await world.git(repository, "rev-list", "--count", "main"), "1");
  await app.click(button(/^Land/));
  await app.see(/landed/i, "[aria-label=Verdict]");

  assert.equal(await world.git(repository, "show", "main:total.py"), FIXED);
  assert.equal(readFileSync(join(repository, "total.py"), "utf8").trim(), FIXED);
  const [run] = await world.reeve(["list"], repository);
  assert.deepEqual([run.status, run.instances[0].runtime], ["landed", "claude"]);
  assert.deepEqual(
    run.verdict.checks.map(({ name, status }) => [name, status]),
    [["test", "passed"]],
  );
});

scenario("the whole job can be done with the keyboard alone", async (world) => {
  const repository = await world.repository(BUGGY);
  await world.call("profile.save", { name: "claude", runtime: "claude", permissions: "ask" });
  const app = await world.launch();
  const focused = () => app.run(() => document.activeElement.getAttribute("aria-label"));
  const focusOn = (name) => until(`the focus on ${name}`, async () => (await focused()) === name);
  const tabTo = (name) =>
    until(`Tab to reach ${name}`, async () => (await focused()) === name || (await app.press("Tab")));

  await app.find(field("Repository path"));
  await tabTo("Repository path");
  await app.write(`${repository}\n`);
  await app.find(field("Objective"));

  await app.press("Control+k");
  await app.find("dialog input:focus");
  await app.write("Settings");
  await app.see("Go to Settings", "[role=option][aria-selected=true]");
  await app.press("Enter");
  await app.see("Settings", "h1");
  await app.press("?");
  await app.find("dialog[aria-label='Keyboard shortcuts']");
  await app.press("Escape");
  await app.gone(/./, "dialog");

  await app.press("Control+n");
  await focusOn("Objective");
  await app.write(`Count every price\n${scriptFix("by-keyboard")}`);
  await app.press("Control+Enter");
  await app.enabled(button("Allow once", NEEDS));
  await app.press("Escape", "y");

  await app.find(button(/^Review/, NEEDS));
  await app.press("Enter");
  await app.see("return sum(prices)", "[aria-label=Diff]");
  await app.find("[aria-label=Decision] .primary:enabled");
  await app.press("Control+l");
  await app.see(/landed/i, "[aria-label=Verdict]");
  assert.equal(await world.git(repository, "show", "main:total.py"), FIXED);
});

scenario("closing the window and opening it again loses nothing", async (world) => {
  const operation = await blockedRun(world);
  const { pid } = await world.call("status");
  let app = await world.launch();
  await app.type(field("Objective"), "A thought half written");
  await app.find(button("Allow once", NEEDS));
  await world.display.close((await world.display.windows(app.pid))[0]);
  await until("the app to exit", () => !alive(app.pid));
  await app.quit();

  app = await world.launch();
  const draft = await app.find(field("Objective"));
  assert.equal(await app.run((element) => element.value, draft), "A thought half written");
  await app.click(button("Count every price", "[aria-label='Live runs']"));
  await app.see("The first price is skipped.", role("log", "Transcript"));
  await app.click(button("Allow once"));

  const { instances } = await world.reaches(operation, "review");
  assert.equal(instances.length, 1, "the same agent process went on");
  assert.equal((await world.call("status")).pid, pid);
});

scenario("when the supervisor dies the window says so, and then brings it back", async (world) => {
  const workspace = await world.workspace();
  const command = "test -e begun && exit; touch begun; echo under way; sleep 600";
  const operation = await world.start(workspace, "Take a while", { command });
  const app = await world.launch();
  await app.click(button("Take a while", "[aria-label='Live runs']"));
  await app.see("under way", role("log", "Transcript"));

  const release = await world.keepSupervisorAway();
  await app.see("Supervisor lost");
  assert.match(await app.text(role("log", "Transcript")), /under way/, "the last state stays");
  assert.ok(await app.run((kill) => kill.disabled, await app.find(button("Kill"))));

  await release();
  await app.see("Supervisor running");
  await app.see("Interrupted", STATUS);
  await app.click(button("Resume"));
  await app.see("Review", STATUS);
  assert.equal((await world.call("diff.list", { operation })).files[0].path, "begun");
});
