// What makes it safe to leave agents running: recovery, budgets, pausing, rewinding and archiving.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBus } from "./harness/bus.mjs";
import { button, field, role, scenario, steps, until } from "./harness/index.mjs";

const NEEDS = "[aria-label='Needs you']";
const STATUS = "[aria-label=Status]";

scenario("after a crash, the Recovery Center resumes one run with its work and archives another", async (world) => {
  const workspace = await world.workspace();
  // It finishes only if it finds what it wrote before the crash.
  const command = "test -e begun && exec touch finished; touch begun; sleep 600";
  const begin = async (title) => {
    const { id, worktree } = await world.reaches(await world.start(workspace, title, { command }), "running");
    await until("its work", () => existsSync(join(worktree, "begun")));
    return id;
  };
  const [wanted, unwanted] = [await begin("Wanted"), await begin("<i>Unwanted</i>")];
  await world.killSupervisor();

  const app = await world.launch();
  await app.see("2 runs stopped", "[aria-label=Recovery]");
  await app.click(button("Open the Recovery Center"));
  await app.see("2 runs to recover");
  await app.see("saved at checkpoint 1", role("listitem", "Wanted"));
  await app.press("y");
  assert.equal((await world.reaches(wanted, "review")).changes[0].stat.files, 2);
  await app.see("<i>Unwanted</i>", "main [aria-current=true]");
  await app.press("a");
  await app.see("Nothing to recover");
  assert.ok((await world.call("operation.get", { operation: unwanted })).archived);
  await app.press("v");
  await app.see("The journal is intact");

  await app.press("Control+1");
  await app.see("Wanted", NEEDS);
  assert.doesNotMatch(await app.text("main, .rail"), /Unwanted|in a crash/);
});

scenario("a run is stopped at the budget it was given, and finishes once that is raised by key", async (world) => {
  const { facts, menu } = await startBus(world);
  await world.workspace();
  const app = await world.launch();
  await menu("Nothing needs you");
  const costly = steps({ shell: "touch one", usage: { input: 5000 } }, { shell: "touch two" });
  await app.type(field("Objective"), `Spend${costly.trim()}`);
  await app.click(button("Options"));
  await app.type(field("Tokens"), "2kk");
  await app.find("[aria-label='New run'] .btn.end:disabled");
  await app.press("Backspace", "Control+Enter");

  await app.see(/Stopped at [\d,]+ of the run’s 2,000 tokens/, NEEDS);
  await menu("1 needs you");
  await until("a notification", () => facts.some(({ body }) => body === "Was stopped at its budget"));
  await app.press("Escape", "Shift+Y");
  await app.find("[aria-label='New limit']:focus");
  await app.write("1M\n");
  const [{ id }] = await world.call("operation.list");
  const { raised, worktree, usage } = await world.reaches(id, "review");
  assert.deepEqual(raised, [{ scope: "run", measure: "tokens", limit: 1_000_000 }]);
  assert.ok(existsSync(join(worktree, "two")));

  await app.press("Control+6");
  await app.see(`$${usage.cost_usd.toFixed(2)}`, role("row", "claude", "[aria-label='Totals by agent']"));

  await app.click(button("Set budgets"));
  await app.type(field("Time", "[aria-label='Each day']"), "1h 30m");
  await app.press("Control+Enter");
  await app.see("Saved: Budgets");
  assert.equal((await world.call("limits.get")).budget.day.time_ms, 90 * 60_000);
});

scenario("a run is paused, rewound and archived, and each is taken back with nothing lost", async (world) => {
  const workspace = await world.workspace({ ".gitignore": "*.log\n" });
  const command = "echo mine > notes.log; until test -e go; do sleep 0.1; done";
  const operation = await world.start(workspace, "Wait for the word", { command });
  const { worktree } = await world.reaches(operation, "running");
  const has = (file) => existsSync(join(worktree, file));
  const app = await world.launch();
  await app.click(button("Wait for the word", "[aria-label=Fleet]"));
  await app.enabled(button("Pause"));
  await app.press("p");
  await app.see("Paused", STATUS);
  writeFileSync(join(worktree, "go"), "");
  await app.enabled(button("Resume"));
  assert.equal((await world.call("operation.get", { operation })).status, "paused");
  await app.press("p");
  await app.see("Review", STATUS);

  await app.press("r");
  await app.find("[aria-label='Rewind to the start']:focus");
  await app.press("Enter");
  await app.click(button("Rewind files"));
  await app.enabled(button("Undo rewind"));
  assert.ok(!has("go"));
  await app.press("u");
  await app.see("rewound to checkpoint 1");
  assert.ok(has("go"));
  await world.reaches(operation, "review");

  await app.enabled(button("Archive"));
  await app.press("a");
  await app.click(button("Archive run"));
  await app.see("Archived", STATUS);
  assert.ok(!has("."));
  await app.press("Control+2");
  await app.click(button(/^Archived$/, "[aria-label=State]"));
  await app.click(button("Wait for the word", "table"));
  await app.click(button("Restore"));
  await app.see("Review", STATUS);
  assert.equal(readFileSync(join(worktree, "notes.log"), "utf8"), "mine\n");
});
