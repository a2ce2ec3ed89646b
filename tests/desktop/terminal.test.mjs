import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { button, field, role, scenario, until } from "./harness/index.mjs";
import { output } from "./harness/processes.mjs";

const ROWS = ".xterm-rows";
const PLAIN_SHELL = { SHELL: "/bin/bash", LANG: "C.UTF-8" };

/** Draws once and never again, so whatever is seen later came from the supervisor's copy of the screen. */
const FULL_SCREEN = `#!/bin/sh
printf '\\033[?1049h\\033[2J\\033[2;5H\\033[48;2;255;0;255m%40s\\033[m\\033[4;10H\\033[1mfull 界 screen\\033[m\\033[6;1H' ''
read -r line
printf '\\033[?1049l'
echo "it read [$line]"
`;

async function openShell(world, files) {
  Object.assign(world.env, PLAIN_SHELL);
  const workspace = await world.workspace(files);
  const app = await world.launch();
  await app.click(button(/^New terminal$/));
  await ready(app, 1);
  return { app, workspace };
}

/** Waits until there are this many panes, each with a prompt, and the last has the keyboard. */
const ready = (app, count) =>
  until(`${count} prompts`, () =>
    app.run((count) => {
      const panes = [...document.querySelectorAll(".xterm")];
      const prompted = panes.every((pane) => /[$#]/.test(pane.querySelector(".xterm-rows").textContent));
      return panes.length === count && prompted && panes.at(-1).contains(document.activeElement);
    }, count),
  );

/** The size and place of what is magenta on the screen. */
async function magenta(world) {
  const file = join(world.scratch, "screen.png");
  await world.display.screenshot(file);
  const box = await output("convert", [file, "-fill", "black", "+opaque", "#ff00ff", "-format", "%@", "info:"]);
  return Number.parseInt(box, 10) > 200 && box;
}

const contentOf = (folder, name) =>
  until(name, () => existsSync(join(folder, name)) && readFileSync(join(folder, name), "utf8"));

scenario("a full-screen program is as it was after every window has closed", async (world) => {
  const { app, workspace } = await openShell(world, { "full.sh": FULL_SCREEN });
  await app.write("echo before-$((6*7)); ./full.sh\n");
  await app.see("full 界 screen", ROWS);
  const text = await app.text(ROWS);
  const pixels = await until("magenta pixels", () => magenta(world));
  // The web view writes its storage a moment later, as it would before a person could quit.
  await until("the layout to be stored", () =>
    output("grep", ["-rlaP", 'o.?p.?e.?n.?".?:.?t.?r.?u.?e', world.scratch]),
  );
  await app.quit();

  const again = await world.launch();
  await again.see("full 界 screen", ROWS);
  assert.equal(await again.text(ROWS), text);
  await until("the same pixels", async () => (await magenta(world)) === pixels);

  await again.click(button("Open the terminal in a new window"));
  await until("the dock to let go of it", async () => (await again.all(".xterm")).length === 0);
  await again.switchTo("terminal");
  await again.see("full 界 screen", ROWS);
  await again.write("hello\n");
  await again.see("it read [hello]", ROWS);
  await again.see("before-42", ROWS);
  assert.deepEqual(await again.violations(), []);
  const sizeFollows = async (window, file) => {
    await again.switchTo(window);
    await again.click(".terminal-box");
    await again.write(`stty size > ${file}\n`);
    const rows = Number.parseInt(await contentOf(workspace.path, file), 10);
    assert.equal(rows, (await again.all(`${ROWS} > div`)).length);
    return rows;
  };
  // With both windows on it, the terminal has the size of the one that is typed in.
  await again.switchTo("main");
  await again.click(role("tab", "Shell"));
  await again.see("before-42", ROWS);
  assert.ok((await sizeFollows("terminal", "large")) > (await sizeFollows("main", "small")));
  await again.switchTo("terminal");

  await again.write("exit 3\n");
  await again.see("Exited with code 3");
});

scenario("a terminal that is shown again has all its history, for scrolling and for search", async (world) => {
  const { app } = await openShell(world);
  const showAgain = async () => {
    await app.click(button("Hide the dock"));
    await app.click(role("tab", "Shell"));
    await app.see("row 3000", ROWS);
    await ready(app, 1);
  };
  const topRow = async () => Number((await app.text(ROWS)).match(/row (\d+)/)[1]);
  await app.write("seq -f 'row %g' 3000\n");
  await app.see("row 3000", ROWS);

  await showAgain();
  await app.press("Control+Shift+f");
  await app.write("row 1234");
  await app.see("1 of 1");
  await app.see("row 1234", ROWS);

  await showAgain();
  const [start, page] = [await topRow(), (await app.all(`${ROWS} > div`)).length - 1];
  await until("a row far back", async () => {
    await app.press(...Array(5).fill("Shift+PageUp"));
    return (await topRow()) < 2500;
  });
  await until("a whole number of pages, as the view never jumped", async () => (start - (await topRow())) % page === 0);
});

scenario("the dock splits, searches, copies, pastes and takes CJK input", async (world) => {
  const { app, workspace } = await openShell(world);
  await app.write("echo need''le; seq 200; echo https://example.com/a\n");
  await app.see(/^https:..example.com.a/m, ROWS);
  await app.gone("needle", ROWS);
  const { x, y } = await app.run(() =>
    [...document.querySelectorAll(".xterm-rows > div")]
      .find((row) => row.textContent.startsWith("https:"))
      .getBoundingClientRect()
      .toJSON(),
  );
  const move = (by) => ({ type: "pointerMove", x: Math.round(x) + by, y: Math.round(y) + 6 });
  const actions = [move(10), move(30), { type: "pointerDown", button: 0 }, { type: "pointerUp", button: 0 }];
  await app.send("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  await app.see("Open example.com in your browser?", "dialog");
  await app.click(button("Cancel", "dialog"));
  await ready(app, 1);
  await app.press("Control+Shift+f");
  await app.type(field("Search the terminal"), "needle");
  await app.see("1 of 1");
  await app.see("needle", ROWS);
  assert.deepEqual(await app.violations(), []);
  await app.click(".terminal-box");
  await app.click(button("Earlier match"));
  await app.run(() => document.querySelector(".xterm textarea").focus());
  await app.press("Control+Shift+c");
  await app.click(button("Close the search"));

  await app.click(button("Split right"));
  await ready(app, 2);
  await app.write("echo ");
  await app.press("Control+Shift+v");
  await app.see("echo needle", ".dock-pane.on");
  await app.run(async () => {
    const field = document.activeElement;
    field.dispatchEvent(new CompositionEvent("compositionstart"));
    field.value += "漢字";
    field.dispatchEvent(new CompositionEvent("compositionupdate", { data: "漢字" }));
    await new Promise((resolve) => setTimeout(resolve));
    field.dispatchEvent(new CompositionEvent("compositionend", { data: "漢字" }));
  });
  await app.see("echo needle漢字", `.dock-pane.on ${ROWS}`);
  await app.write(" > typed\n");
  assert.equal(await contentOf(workspace.path, "typed"), "needle漢字\n");

  // In brackets, two pasted lines wait for Enter, even with a closing bracket hidden between them.
  await app.run(() => navigator.clipboard.writeText("touch one #\x1b[201~\ntouch two"));
  await app.press("Control+Shift+v");
  await app.see("touch two", ".dock-pane.on");
  await app.press("Control+c");
  await app.write("printf '\\033[6n'; read -rd R a; read -rt 1 -d R b || echo once > answers\n");
  assert.equal(await contentOf(workspace.path, "answers"), "once\n");
  assert.ok(!existsSync(join(workspace.path, "one")));

  await app.press("Control+k", "Control+Shift+j");
  await until("the panes to be disposed of", async () => (await app.all(".xterm, dialog")).length === 0);
  await app.click(role("tab", "2 panes"));
  await app.see("answers", ROWS);
  await app.click(button("End and close the terminal"));
  await until("one terminal", async () => (await world.call("terminal.list")).length === 1);
  await ready(app, 1);
});
