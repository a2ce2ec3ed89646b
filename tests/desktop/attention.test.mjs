import assert from "node:assert/strict";
import { startBus } from "./harness/bus.mjs";
import { field, scenario, until } from "./harness/index.mjs";

scenario("the tray counts what waits, and a notification says when something begins to", async (world) => {
  const { facts, tell, menu } = await startBus(world);
  const shown = () => facts.filter((fact) => fact.shown);
  const workspace = await world.workspace();
  const finish = (title) => world.start(workspace, title, { command: "touch new" });
  await world.reaches(await finish("From before"), "review");
  const app = await world.launch();
  await menu("1 needs you");

  const fresh = await finish("<b>Fish & chips</b>");
  const entries = await menu("2 need you");
  assert.equal(entries[2].label, "Ready for review: <b>Fish & chips</b>");
  await until("a notification", () => shown().length > 0);
  assert.deepEqual(shown(), [{ shown: 1, title: "<b>Fish & chips</b>", body: "Ready for review" }]);

  await app.find(field("Objective"));
  tell("click 1");
  await app.see("Fish & chips", "h1");
  tell(`choose ${entries[1].id}`);
  await app.see("From before", "h1");

  await world.start(workspace, "Doomed", { command: "exit 1" });
  await until("word of the failure", () => shown()[1]?.body === "Failed");

  await world.settings({ notifications: false });
  await finish("In silence");
  await menu("3 need you");
  await world.call("operation.halt", { operation: fresh, halt: "cancel" });
  await menu("2 need you");
  await until("the notification to be taken back", () => facts.some((fact) => fact.closed === 1));
  assert.equal(shown().length, 2);

  await world.keepSupervisorAway();
  await menu("The supervisor is not running");
});
