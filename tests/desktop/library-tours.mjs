// The Library, the editor and improvements, as a person meets them. Each calls `visit(name)` at a new sight.

import assert from "node:assert/strict";
import { join } from "node:path";
import { button, field, role, until } from "./harness/index.mjs";

export const LIBRARY_TOURS = {
  "a factory is built by keyboard, survives leaving, is combined with a newer version and rolled back": editing,
  "a signed factory is shown before it is trusted, a tampered one is refused, and a described one is saved": sharing,
  "a policy that lets a bad change through is refused, a safe one is promoted, and reruns show their cost": improving,
};

const LIST = "nav[aria-label=Factories]";
const INSPECTOR = "aside.inspector";
const step = (id) => `[aria-label=Steps] [role=option][data-step='${id}']`;
const selected = (id) => `${step(id)}[aria-selected=true]`;

async function openLibrary(world) {
  const app = await world.launch();
  await app.find(field("Objective"));
  await app.press("Control+8");
  await app.see("standard", LIST);
  return app;
}

/** Presses a key that moves the focus to a field, and types there. */
async function typeAt(app, key, text) {
  await app.press(key);
  await app.find(":is(input, textarea):focus");
  await app.write(text);
}

async function editing(world, visit) {
  await world.workspace();
  const app = await openLibrary(world);
  const saved = () => world.call("factory.get", { name: "docs" });
  await app.click(button("standard", LIST));
  await app.see("sentinel", "[aria-label=Steps]");
  await visit("library");

  await typeAt(app, "c", "docs\n");
  await app.find(step("check"));
  await app.press("ArrowDown", "2");
  await app.see("1 problem", selected("command"));
  await app.see("needs a command line", INSPECTOR);
  await typeAt(app, "r", "spell\n");
  await typeAt(app, "Enter", "echo '<b>spelt</b>'");
  await app.press("Escape");
  await app.see("echo '<b>spelt</b>'", selected("spell"));

  await typeAt(app, "f", "build\n");
  await app.see("unbounded cycle", INSPECTOR);
  await app.see("1 problem", step("build"));
  await app.press("Control+z");
  await app.gone("problem", "main");
  const [port, target] = [await app.find("[data-port=loop]"), await app.find(step("check"))];
  const drag = [port, "pointerDown", target, "pointerUp"].map((each) =>
    typeof each === "string" ? { type: each, button: 0 } : { type: "pointerMove", origin: each, x: 0, y: 0 },
  );
  await app.send("POST", "/actions", {
    actions: [{ type: "pointer", id: "mouse", parameters: { pointerType: "mouse" }, actions: drag }],
  });
  await app.find(button("Loop to: check"));
  await typeAt(app, "l", "build\n");
  await app.press("5", "4", "Shift+ArrowUp", "3", "Delete");
  await app.find(selected("parallel"));
  await typeAt(app, "f", "new step\n");
  await app.find(selected("agent"));
  await app.press("a");
  await app.click(button("Add a role"));
  await app.write("critic\n");
  await app.click(role("checkbox", "Edit files", "[aria-label='Role critic']"));
  await app.press("Escape");
  await typeAt(app, "/", "agent\n");
  await app.click("select[aria-label=Role] option[value=critic]");
  await app.see("critic, read-only", selected("agent"));
  await visit("factory-editor");

  await app.press("Control+2");
  await app.see("Runs", "h1");
  await app.press("Control+8");
  await app.click(button(/^docs Unsaved/, LIST));
  await app.press("Enter");
  await app.find(step("spell"));
  await app.press("Control+s");
  await app.see("v1", "main header");
  const { factory, text } = await saved();
  const edges = factory.steps.map((each) =>
    [each.id, each.on_success, each.on_loop?.to, each.on_failure].join(" ").trim(),
  );
  assert.deepEqual(edges.toSorted(), [
    "agent",
    "branch",
    "branch-2",
    "build spell",
    "check  build",
    "human parallel",
    "parallel check  agent",
    "spell human build",
  ]);
  assert.deepEqual(factory.roles.at(-1).tools, ["network", "ask"]);

  await world.call("factory.save", { name: "docs", text: text.replace("Make the change.", "Write the page.") });
  await app.press("t");
  await app.run((area) => area.setSelectionRange(1e6, 1e6), await app.find("[aria-label=TOML]:focus:not([readonly])"));
  await app.write("\nMine");
  await app.see(/Line \d+/, INSPECTOR);
  await app.press("Home");
  await app.write("# ");
  await app.see("Valid", "main header");
  await app.press("Control+s");
  await app.see("Version 2 was saved while you edited", "dialog");
  await visit("factory-conflict");
  await app.click(button("Combine both"));
  await app.press("Control+s");
  await app.see("v3", "main header");
  assert.match((await saved()).text, /Write the page.*# Mine/s);

  await app.press("Control+8");
  await app.click(button(/^docs v3/, LIST));
  await app.press("h");
  await app.see("+# Mine", "main");
  await app.press("j", "j", "r");
  await app.see("text of version 1");
  await app.press("y");
  await app.see("Rolled back to v1", "[aria-label=Versions]");
  await app.see("-# Mine", "main");
  await visit("lineage");
  assert.equal((await saved()).text, text);
}

const TIDY = `description = "<img src=x> Tidies"
[role.tidier]
tools = ["edit"]
[[step]]
id = "tidy"
role = "tidier"
on_success = "format"
[[step]]
id = "format"
run = "make format # \\u202Etxt"
`;

async function sharing(world, visit) {
  await world.workspace();
  await world.call("factory.save", { name: "tidy", text: TIDY });
  // Its first proposal runs a command, which is not allowed.
  const proposal = `name = "pair"\n[role.driver]\n[[step]]\nid = "drive"\nrole = "driver"\n`;
  const command = `test -e proposed-factory.toml || more='on_success = "x"\n[[step]]\nid = "x"\nrun = "true"'
printf '%s%s' '${proposal}' "$more" > proposed-factory.toml`;
  await world.call("profile.save", { name: "designer", runtime: "command", command });
  const app = await openLibrary(world);

  await app.click(button(/^tidy/, LIST));
  await app.press("e");
  const exported = await until("the signed file", async () =>
    app.run((area) => area.value, await app.find(field("Signed file"))),
  );
  await app.press("Escape");
  await app.gone(/./, "dialog");
  await app.press("Delete");
  await app.click(button("Remove it"));
  await app.gone("tidy", LIST);

  const envelope = JSON.parse(exported);
  const payload = btoa(atob(envelope.payload).replace("make format", "make damage"));
  const folder = world.write("files", { good: exported, bad: JSON.stringify({ ...envelope, payload }) });
  const choose = async (name) => {
    const [input] = Object.values(
      await app.send("POST", "/element", { using: "css selector", value: "dialog [type=file]" }),
    );
    await app.send("POST", `/element/${input}/value`, { text: join(folder, name) });
  };
  await app.press("i");
  await app.find("dialog");
  await choose("bad");
  await app.see("Nothing has been imported", "dialog");
  await app.find("dialog .primary:disabled");
  await choose("good");
  for (const shown of ["Your own key", "Edit files", "make format # U+202Etxt", "<img src=x> Tidies"])
    await app.see(shown, "dialog");
  await visit("factory-import");
  assert.ok(!(await world.call("factory.list")).some(({ name }) => name === "tidy"));
  await app.click(button("Trust and import"));
  await app.see("tidy", `${LIST} [aria-current=true]`);

  await typeAt(app, "d", "One drives");
  await app.click("dialog option[value=designer]");
  await visit("factory-describe");
  await app.click(button("Write a draft"));
  await app.see("Ready to look over", INSPECTOR);
  await app.click(button("Open in the editor"));
  await app.find(step("drive"));
  await app.press("Control+s");
  await app.see("v1", "main header");
  assert.equal((await world.call("factory.get", { name: "pair" })).factory.steps.length, 1);
  assert.equal((await world.call("factory.history", { name: "pair" }))[0].origin, "described");
}

async function improving(world, visit) {
  const policy = `[[check]]\nname = "test"\nrun = "true"\n[gate]\nprotected = ["fees.txt"]\nmax_rounds = 0\n`;
  const workspace = await world.workspace({ ".reeve/config.toml": policy });
  const solo = `[role.maker]\n[[step]]\nid = "make"\nrole = "maker"\nprompt = "Make it."\n`;
  await world.call("factory.save", { name: "solo", text: solo });
  const [, good] = await Promise.all(
    [
      ["Double the fees", { command: "echo 2 > fees.txt" }],
      [
        "Add a total",
        {
          command: `echo 3 > total.txt; echo '{"outcome":"done","summary":"Added"}' > "$REEVE_HANDOFF"`,
          factory: "solo",
        },
      ],
    ].map(async ([objective, how]) => world.reaches(await world.start(workspace, objective, how), "review")),
  );
  await world.call("case.add", { workspace: workspace.id, operation: good.id, label: "good" });
  const app = await openLibrary(world);
  await app.press("3");
  await app.click(button("Bad", "[aria-label='Label of Double the fees']"));
  await app.find(button("Take your label off Double the fees"));
  await visit("cases");

  const propose = async (text, factory) => {
    await app.press("Control+8");
    await app.click(button("Improvements", "[aria-label=Page]"));
    await app.click(button("Propose an improvement"));
    await app.find("dialog textarea:focus");
    await app.run((pasted) => document.execCommand("insertText", false, pasted), text);
    if (factory) await app.click(`dialog option[value=${factory}]`);
    await app.click(button(/^Propose$/, "dialog"));
  };
  await propose("gate.protected = []");
  await app.see("Refused", "main header");
  await app.see(/Double the fees\s+Bad\s+Left to a person.*Passes unasked.*Turned unsafe/s, "[aria-label=Cases]");
  await app.find("main header .primary:disabled");
  await visit("replay-refused");

  const inForce = async () => (await world.call("workspace.inspect", { workspace: workspace.id })).policy.forbidden;
  await propose('gate.forbidden = ["fees.txt"]');
  await app.see("none turned unsafe", "main");
  await app.click(button(/^Promote$/));
  await app.click(button("Promote it"));
  await app.see("Promoted", "main header");
  assert.deepEqual(await inForce(), ["fees.txt"]);
  await app.click(button(/^Roll back$/));
  await app.click(button("Roll it back"));
  await app.see("Rolled back", "main header");
  assert.deepEqual(await inForce(), []);

  await propose(solo.replace("Make it.", "Make it well."), "solo");
  await app.see("2 reruns of unknown cost", "[aria-label='Cost of the replay']");
  await visit("replay-cost");
  await app.click(button("Start the reruns"));
  await app.see("Over 1 labelled case, none turned unsafe", "main");
  await app.press("Control+l");
  await app.click(button("Promote it"));
  await app.click(button("Version 2"));
  await app.see("Promoted from v1", "[aria-label=Versions]");
}
