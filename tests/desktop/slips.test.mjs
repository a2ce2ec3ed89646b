// A key or a click does what the person meant it for, or nothing.

import assert from "node:assert/strict";
import { button, field, scenario, steps, until } from "./harness/index.mjs";

const NEEDS = "[aria-label='Needs you']";

scenario(
  "only the request that is shown in full can be allowed, and not by typing meant for a field",
  async (world) => {
    const workspace = await world.workspace();
    const operations = [];
    for (const name of ["one", "two"]) {
      const objective = `Make ${name}${steps({ shell: `touch ${name}` }, { text: "Done" })}`;
      operations.push(await world.start(workspace, objective, { permissions: "ask" }));
      await world.reaches(operations.at(-1), "blocked");
    }
    const app = await world.launch();
    await app.find(button("Show", NEEDS));
    assert.equal((await app.all(button("Allow once", NEEDS))).length, 1);

    await app.click(button("Make two", "[aria-label='Live runs']"));
    await app.click(button("Deny with a note", "[aria-label='Permission request']"));
    await app.click(field("Reason for the agent"));
    // The person types on while another window answers, which takes the field away.
    await app.run(() => {
      window.afterwards = 0;
      const typing = setInterval(() => {
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "t", code: "KeyT", bubbles: true }));
        if (document.activeElement === document.body && ++window.afterwards === 3) clearInterval(typing);
      }, 10);
    });
    await world.call("approval.answer", { approval: operations[1], answer: { kind: "deny", reason: null } });
    await until("keys after the field has gone", () => app.run(() => window.afterwards === 3));

    await app.click(button("Command Center"));
    await app.click(button("Allow once", NEEDS));
    await world.reaches(operations[0], "review");
    assert.deepEqual(await world.call("terminal.list"), [], "T did not open a shell");
  },
);

scenario("a run starts from the branch that the composer shows", async (world) => {
  await world.workspace();
  const app = await world.launch();
  await app.type(field("Objective"), "Look around");
  await app.find("select[aria-label=Branch]:has(option[value=main])");
  await world.git((await world.call("workspace.list"))[0].path, "switch", "-c", "release");
  await app.click(button("Start"));
  const started = await until("the run", async () => (await world.call("operation.list"))[0]);
  assert.equal(started.target, "main");
});
