// The command center, run, history, agents and settings screens.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { button, field, output, role, scenario, steps, until } from "./harness/index.mjs";

const SELECTED = "[aria-label='Needs you'] [aria-current=true]";
const STATUS = "[aria-label=Status]";
const TRANSCRIPT = role("log", "Transcript");

async function openRun(app, title) {
  await app.click(button(title, "[aria-label='Live runs']"));
  await app.see(title, "h1");
}

const choose = (app, label, value) => app.click(`select[aria-label=${label}] option[value=${value}]`);

scenario("requests from two workspaces are answered in one queue, by key", async (world) => {
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const questions = [{ question: "Which colour?", header: "Colour", options, multiSelect: false }];
  const ask = { permissions: "ask" };
  const asks = await world.start(
    await world.workspace(undefined, "one"),
    `Paint${steps({ tool: "AskUserQuestion", args: { questions } })}`,
    ask,
  );
  await world.reaches(asks, "blocked");
  const write = (path) => ({ write: { path, content: `the text of ${path}\n` } });
  const edits = await world.start(
    await world.workspace(undefined, "two"),
    `Write${steps(write("a.txt"), write("b.txt"))}`,
    ask,
  );
  await world.reaches(edits, "blocked");

  const app = await world.launch();
  await app.resize(1440, 900);
  await app.see("Which colour?", SELECTED);
  assert.deepEqual(await app.violations(), []);
  await app.press("2", "y");
  await app.see("+the text of a.txt", "aside[aria-label=Permission]");
  await app.enabled(button("Allow for this run"));
  await app.press("Shift+Y");

  assert.equal((await world.reaches(edits, "review")).changes[0].stat.files, 2);
  const { entries } = await world.call("transcript.read", { operation: asks });
  assert.deepEqual(entries.find(({ kind }) => kind === "answered").answer, { kind: "reply", answers: ["Blue"] });
});

scenario("a new profile gets a mention, a file and a pasted image, and can be stopped and resumed", async (world) => {
  await world.workspace({ "src/ledger.txt": "1\n" });
  const app = await world.launch();
  await app.click(button("Agents"));
  await app.click(button("New profile"));
  await app.type(field("Name"), "echo");
  await app.see("Ready", "[aria-label=Profile]");
  await choose(app, "Runtime", "command");
  await app.type(field("Command"), "cat > prompt.txt; echo waiting; sleep 600");
  await app.press("Control+Enter");
  await app.see("revision 1", "[aria-label=Profile]");

  await app.press("Control+n");
  await choose(app, "Agent", "echo");
  await app.type(field("Objective"), "Read @ledg");
  await app.find(role("option", "ledger.txt"));
  await app.press("Enter");
  await app.run(
    (target) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["the notes"], "notes.txt"));
      target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    await app.find(field("Objective")),
  );
  await app.see("notes.txt", "[aria-label=Attachments]");
  // Another program owns the clipboard, as after a screenshot.
  const picture = join(world.scratch, "picture.png");
  await output("convert", ["-size", "3x2", "xc:#ff00ff", picture]);
  const clipboard = ["-selection", "clipboard", "-target"];
  world.helpers.push(
    spawn("xclip", ["-quiet", ...clipboard, "image/png", picture], { env: world.env, stdio: "ignore" }),
  );
  await until("the clipboard", () => output("xclip", ["-out", ...clipboard, "TARGETS"], { env: world.env }));
  await world.display.xdotool("key", "ctrl+v");
  await app.see(/pasted-\d+\.png/, "[aria-label=Attachments]");
  await app.click(button("Start"));
  await openRun(app, "Read @src/ledger.txt");
  await app.see("waiting", TRANSCRIPT);
  const [{ worktree }] = await world.call("operation.list");
  const prompt = readFileSync(join(worktree, "prompt.txt"), "utf8");
  assert.match(prompt, /^Read @src\/ledger\.txt/);
  assert.equal(readFileSync(prompt.match(/\/\S*notes\.txt/)[0], "utf8"), "the notes");
  const [pasted] = prompt.match(/\/\S*pasted-\d+\.png/);
  assert.equal(
    await output("convert", [pasted, "-format", "%m %wx%h %[hex:u.p{0,0}]", "info:"]).then((facts) =>
      facts.slice(0, 14),
    ),
    "PNG 3x2 FF00FF",
  );

  await app.press("i");
  await app.see("Interrupted", STATUS);
  await app.click(button("Resume"));
  await app.see("Running", STATUS);
  await app.press("Shift+X");
  await app.see("worktree and checkpoints are kept");
  await app.press("y");
  await app.see("Cancelled", STATUS);
});

scenario("edits to a profile survive its being changed elsewhere", async (world) => {
  const app = await world.launch();
  await app.click(button("Agents"));
  await app.type(field("Instructions"), "Mine");
  await world.call("profile.save", { name: "claude", runtime: "claude", instructions: "Theirs" });
  await app.see("changed elsewhere");
  await app.click(button("Overwrite with mine"));
  await app.see("revision 3");
  assert.equal((await world.call("profile.list")).find(({ name }) => name === "claude").instructions, "Mine");
});

scenario("malformed settings are refused, and saved ones give a run its preview, in any window", async (world) => {
  const workspace = await world.workspace();
  const app = await world.launch();
  await app.resize(1440, 900);
  await app.click(button("Settings"));
  await app.type(field("Workspace settings"), 'preview = "sleep 600');
  await app.click(button("Save settings"));
  await app.see("line 1", role("alert"));
  await app.type(field("Workspace settings"), '"');
  await app.click(button("Save settings"));
  await app.see("Saved the settings");

  await world.call("profile.save", {
    name: "tty",
    runtime: "terminal",
    command: "echo at the prompt; read name; touch $name",
  });
  const operation = await world.start(workspace, "Work in a terminal", { profile: "tty" });
  await openRun(app, "Work in a terminal");
  await app.see("at the prompt", "main .xterm-rows");
  await app.click(button("Start preview"));
  await app.find(button(/^http:\/\/(localhost|127\.0\.0\.1):\d+/));

  // A torn-off run has no authority over terminals, so it opens the agent's in a window that has.
  const center = await app.switchTo("main");
  await app.openWindow({ kind: "run", operation });
  await app.resize(1440, 900);
  await app.click(button("Stop preview"));
  await app.find(button("Start preview"));
  assert.deepEqual(
    (await world.call("terminal.list")).map(({ kind }) => kind),
    ["agent"],
  );
  await app.click(button("Show its terminal"));
  await app.switchTo("terminal");
  await app.see("at the prompt", ".xterm-rows");
  await app.type(".xterm-helper-textarea", "ty");
  await app.switchTo(center);
  await app.see(/^ty/m, "main .xterm-rows");
  await app.type("main .xterm-helper-textarea", "ped\n");
  await app.see("Review", STATUS);
  await app.see("at the prompt", TRANSCRIPT);
});

scenario(
  "history is searched, a long transcript is read back, and a workspace is removed and picked again",
  async (world) => {
    const workspace = await world.workspace();
    const long = await world.start(workspace, "Count far", { command: "seq -f 'line %g of the count' 40000" });
    await world.reaches(await world.start(workspace, "Break", { command: "false" }), "failed");
    await world.reaches(long, "completed");
    const app = await world.launch();
    await app.click(button("Runs", "nav"));
    await app.click(button("Stopped"));
    await app.gone("Count far", "table");
    await app.see("Break", "table");
    await app.click(button("All"));
    await app.type(field("Search runs"), "FAR");
    await app.gone("Break", "table");
    await app.click(button("Count far"));

    await app.see("line 40000 of", TRANSCRIPT);
    assert.ok((await app.text(TRANSCRIPT)).length < 20_000, "only the rows in view are drawn");
    await until("the first line", async () => {
      await app.run((log) => log.scrollTo(0, 0), await app.find(TRANSCRIPT));
      const [earlier] = await app.all(button("Show earlier"));
      if (earlier) await app.run((element) => element.click(), earlier);
      return (await app.text(TRANSCRIPT)).includes("line 1 of");
    });
    await app.click(button("Jump to latest"));
    await app.see("line 40000 of", TRANSCRIPT);

    await app.click(button("Settings"));
    await app.click(button("Remove workspace"));
    await app.click(button("Remove it"));
    await app.press("Control+1");
    await app.see("Welcome to Reeve");

    await app.click(button("Choose a folder"));
    const xdotool = (...args) => world.display.xdotool(...args);
    await until(
      "the picker",
      async () => (await xdotool("getactivewindow", "getwindowname")) === "Choose a repository",
    );
    await xdotool("key", "ctrl+l", "type", workspace.path);
    await until("the workspace", async () => {
      // Delete takes away what GTK has offered to complete the path with.
      await xdotool("key", "Delete", "Return");
      return (await world.call("workspace.list")).length > 0;
    });
    // A Return that comes after the picker has closed opens the run that needs a person.
    await app.click(button("Command Center"));
    await app.see("Count far", "table");
  },
);
