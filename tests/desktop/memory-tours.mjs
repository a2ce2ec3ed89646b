// Project memory, from a person's first page to what the next run is given. A tour calls `visit(name)` at each stop.

import assert from "node:assert/strict";
import { button, field, role, steps, until } from "./harness/index.mjs";

export const MEMORY_TOURS = { "project memory": memory };

const FARES = "def fare(km):\n    return max(3, 2 * km)\n\n\ndef refund(paid):\n    return round(paid * 0.9, 2)\n";

const NOTES = {
  "timetable.md": "# Winter timetable\n\nFerries leave hourly.\n\nA refund is due when a sailing is cancelled.\n",
  "logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 0, 1, 2]),
};

const LESSON = {
  title: "Refunds keep a fee",
  body: "A refund returns nine tenths of what was paid, rounded to the cent. See [[Minimum fare]].",
  citations: [{ path: "fare.py", start: 5, end: 6 }],
};

const named = (label) => `[aria-label='${label}']`;

async function memory(world, visit) {
  const workspace = await world.workspace({ "fare.py": FARES }, "ferries");
  const ask = (command, params) => world.call(`memory.${command}`, { workspace: workspace.id, ...params });
  const page = async (name) => (await ask("page", { name })).page;
  await ask("save", { name: "Pricing", kind: "decision", body: "See [[Minimum fare]], [[timetable]] and [[Tolls]]." });
  const proposal = steps({ tool: "propose_memory", args: LESSON }, { shell: "echo Refunds > README.md" });
  const proposing = await world.start(workspace, `Document refunds${proposal}`, { permissions: "auto" });
  const app = await world.launch();
  const tab = (name) => app.click(button(name, named("Page")));
  const open = async (name) => {
    await app.click(button("Memory", named("Destinations")));
    await tab(name);
  };

  await open("Sources");
  await app.type(field("Path to add"), `${world.write("notes", NOTES)}\uE006`);
  await app.click(button("1 file skipped"));
  await app.see("logo.png", named("Skipped files"));
  await app.see("timetable.md", named("Sources"));
  await visit("memory-sources");

  await app.click(button("New page"));
  await app.type(field("Title"), "Minimum fare");
  await app.type(field("Text"), "No fare is under **3**. <img src=x>");
  await app.type(field("Cites"), "fare.py:2");
  await visit("memory-editor");
  await app.click(button("Save page"));
  await app.see("return max(3, 2 * km)", named("Citations"));
  await app.see("No fare is under 3. <img src=x>", named("Text"));
  await app.see("Pricing", named("Backlinks"));
  await app.click(button(/^Pin/));
  await app.see("Pinned", "main header");

  await world.reaches(proposing, "review");
  await app.click(button("Document refunds", named("Live runs")));
  await app.see("+A refund returns nine tenths", named("Proposed for memory"));
  await open("Drafts");
  await app.see("+cites: fare.py:5-6", named("Drafts"));
  await visit("memory-drafts");
  await app.click(button(/^Accept$/));
  await app.see("No draft waits");
  assert.equal((await page(LESSON.title)).provenance.operation, proposing);

  world.write(workspace.path, { "fare.py": FARES.replace("max(3", "max(4") });
  await world.git(workspace.path, "commit", "-am", "Raise the minimum");
  await tab("Upkeep");
  await app.see("Minimum fare", named("Stale"));
  await app.see("tolls", named("Dangling links"));
  await visit("memory-upkeep");
  await tab("Pages");
  await app.see(/Minimum fare\s+Stale/, named("Pages"));
  await app.type(field("Search memory"), "refund");
  await app.see(/timetable\.md:\d/, named("Hits"));
  await app.see(/Score [\d.]+ = words/, named("Hits"));
  await app.see("Search is by words alone");
  await visit("memory-search");
  await app.click(button("timetable", named("Hits")));
  await app.see("A refund is due", "dialog mark");
  await app.click(button("Close", "dialog"));

  await tab("Graph");
  await app.find(button(LESSON.title, named("Link graph")));
  await visit("memory-graph");
  await app.click(button("Minimum fare", named("Link graph")));
  await app.see("Lines that this page cites have changed");
  await visit("memory-page");
  await app.click(button("Still true"));
  await app.see("return max(4, 2 * km)", named("Citations"));
  assert.equal((await page("minimum-fare")).stale, false);
  await app.click(button(/^Edit/));
  await app.type(field("Tags"), "fares");
  await app.click(button("Save page"));
  await app.see("No fare is under 3.", `article${named("Text")}`);
  assert.deepEqual((await page("minimum-fare")).tags, ["fares"]);
  await app.click(button(/^Remove$/));
  await app.click(button("Remove page"));
  await app.find(field("Search memory"));
  assert.ok((await ask("pages")).every(({ name }) => name !== "minimum-fare"));

  const next = await world.start(workspace, "Explain how refunds are rounded", { permissions: "auto" });
  await open("History");
  await app.type(field("Name of the checkpoint"), "tidy\uE006");
  await app.see("tidy", named("Checkpoints"));
  await world.reaches(next, "completed");
  await app.click(button("Roll back", `${named("Changes")} > li[aria-label*='Document refunds']`));
  await visit("memory-history");
  await app.click(button("Roll it back"));
  const kept = async () => (await ask("pages")).some(({ title }) => title === LESSON.title);
  await until("the lesson to go", async () => !(await kept()));
  await app.click(button("Restore tidy"));
  await app.click(button("Restore memory"));
  await until("the lesson to come back", kept);

  await app.click(button("Runs", named("Destinations")));
  await app.click(button("Explain how refunds", "table"));
  await app.see(LESSON.title, named("Context given"));
  await app.click(button("Show what it was given"));
  await app.see("nine tenths", role("region", "Given to"));
  await visit("run-context");
}
