import assert from "node:assert/strict";
import { button, field, scenario, until } from "./harness/index.mjs";
import { contestedRun, readyRuns, rejectedRun } from "./sample.mjs";

const FLEET = "[aria-label=Fleet]";
const EVIDENCE = "[aria-label=Evidence]";
const NEEDS = "[aria-label='Needs you']";

scenario(
  "an entrant is compared, read beside its evidence and chosen, and ready changes join the queue",
  async (world) => {
    const { workspace, operation } = await contestedRun(world);
    const app = await world.launch();
    await app.resize(1440, 900);
    await app.see("1 of 2 have finished", FLEET);
    await app.see("Nothing needs you", NEEDS);
    await app.click(button("Charge a minimum fare", `${FLEET} tr:not(:has(.tag))`));
    await app.see(/hasty[\s\S]*slow[\s\S]*L3/, "[aria-label=Entrants]");
    assert.deepEqual(await app.all(button(/^(Pause|Archive|View diff)/)), []);

    await app.click(button("Open hasty"));
    await app.click(button("test_fare.py:", ".review-pointer"));
    await app.see(/@unittest\.skip\("later"\)\s+Test test_is_free_for_no_distance is skipped/, "[aria-label=Diff]");
    await app.see(
      /test passes\s+Check test passes\s+Rejects negative distances\s+Open/,
      "[aria-label='Acceptance criteria']",
    );
    await app.see("Fares have a <b>minimum</b>", "[aria-label=Evidence]");
    await app.see("prices.md", "[aria-label=Claims] tr:has([aria-label=Contradicted])");
    assert.deepEqual(await app.all(button(/land/i, "[aria-label=Decision]")), []);

    await app.click(button("Choose", "[aria-label=Decision]"));
    assert.equal((await world.reaches(operation, "review")).profile, "hasty");
    await app.find(button("Approve and land"));
    await app.click(button("Receipt"));
    await app.see("Charge a minimum fare", "dialog");
    await app.click(button("Close", "dialog"));
    await app.click(button("Best of 2"));
    await app.see(/Winner\s+Not chosen/, "[aria-label=Entrants]");

    await readyRuns(world, workspace);
    await app.click(button("Command Center"));
    await app.click(button("Land all 2 ready"));
    await app.click(button("Land them"));
    await app.see("Checking test", "[aria-label='Merge queue']");
    assert.equal((await app.all(`${NEEDS} li`)).length, 1);
  },
);

scenario(
  "a coming conflict and a final rejection are shown, and a run is given criteria and a rival",
  async (world) => {
    await rejectedRun(world);
    for (const name of ["first", "second"])
      await world.call("profile.save", { name, runtime: "command", command: "true" });
    const app = await world.launch();
    await app.resize(1440, 900);
    await app.see("Would conflict", FLEET);
    await app.click(button("Give a discount", "[aria-label='Live runs']"));
    await app.see(/New\s+fares::is_never_negative\s+On target\s+fares::matches_the\w+\s+Quarantined/, EVIDENCE);
    await app.see("Unsupported language or syntax in fare.rb", EVIDENCE);
    await app.find(button("Send back"));
    assert.deepEqual(await app.all(button(/override|land/i, "[aria-label=Decision]")), []);

    await app.click(button("Command Center"));
    await app.type(field("Objective"), "Round fares");
    await app.click(button("Options"));
    await app.type(field("Acceptance criteria"), "Rounds up");
    for (const name of ["first", "second"]) await app.click(field(name));
    await app.press("Control+Enter");
    const run = await until("the run", async () =>
      (await world.call("operation.list")).find((it) => it.entrants.length),
    );
    assert.deepEqual([run.criteria, run.entrants.length], [["Rounds up"], 3]);
  },
);
