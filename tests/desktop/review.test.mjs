import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { button, field, ROOT, role, scenario, until } from "./harness/index.mjs";

const DIFF = "[aria-label=Diff]";
const FILES = "[aria-label='Files by risk']";
const VERDICT = "[aria-label=Verdict]";

const policy = (check) => ({
  ".reeve/config.toml": `[[check]]\nname = "test"\nrun = '${check}'\n[gate]\nmax_rounds = 0\n`,
});
const numbered = (count, word = "line") => Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join("");

async function openReview(world, operation) {
  await world.reaches(operation, "review");
  const app = await world.launch();
  await app.openWindow({ kind: "review", operation });
  await app.resize(1440, 900);
  await app.find(DIFF);
  return app;
}

/** Waits for the verdict on the run's checkpoint of this number. */
const judged = (world, operation, number) =>
  until(`a verdict on checkpoint ${number}`, async () => {
    const { status, verdict, changes } = await world.call("operation.get", { operation });
    return status === "review" && verdict?.checkpoint === changes[0].checkpoints[number - 1]?.commit && verdict;
  });

const isViewed = async (app, path) =>
  app.run((box) => box.checked, await app.find(role("checkbox", `Viewed ${path}`, FILES)));

/** The text of the line at the top of the diff's view. */
const topLine = (app) =>
  app.run((diff) => {
    const { right, y } = document.querySelector(diff).getBoundingClientRect();
    return document.elementFromPoint(right - 60, y + 45).closest("code")?.textContent;
  }, DIFF);

scenario("a line comment goes to the agent, and its fix lands with the message that was typed", async (world) => {
  const workspace = await world.workspace({
    ...policy("cat fare.js; grep -q round fare.js"),
    "fare.js": "const fare = base;\n",
  });
  const command = `if grep -q 'Use Math.round'; then echo 'const fare = Math.round(base);'; else echo 'const fare = Math.floor(base);'; fi > fare.js`;
  const operation = await world.start(workspace, "Make fares whole", {
    command,
    checks: ["cat fare.js; grep -q round fare.js"],
  });
  const app = await openReview(world, operation);

  await app.see("Rejected", VERDICT);
  await app.click(button("Failed", "[aria-label=Checks]"));
  await app.see("const fare = Math.floor(base);", "[aria-label='Check output']");
  await app.see("Math.floor", DIFF);
  await app.find(`${DIFF} mark`);
  await app.find(`${DIFF} .tok-keyword`);
  assert.deepEqual(await app.violations(), []);

  await app.press("j", "ArrowDown", "c");
  await app.type(field(/^Comment$/), "Use Math.round");
  await app.press("Control+Enter");
  await app.see("Pending", DIFF);
  await app.press("n");
  await app.see("1 comment will go", "dialog");
  assert.deepEqual(await app.violations(), []);
  await app.press("Control+Enter");

  await app.see("Math.round(base)", DIFF);
  await app.see("Ready to land", VERDICT);
  assert.deepEqual((await world.call("review.get", { operation })).comments, []);
  await app.click(button("Edit the commit message"));
  await app.find(field("Commit message"));
  await app.press("Control+a");
  await app.write("Round the fare");
  await app.click(button("Save message"));
  await app.see("Round the fare", "aside pre");
  await app.click(button(/^Land$/));
  await app.see("Landed", VERDICT);
  assert.equal(await world.git(workspace.path, "log", "-1", "--format=%s"), "Round the fare");
  assert.equal(readFileSync(join(workspace.path, "fare.js"), "utf8"), "const fare = Math.round(base);\n");
  await app.see("Math.round(base)", DIFF);
});

scenario("marks, comments and the place in the diff survive an update and a moved target", async (world) => {
  const workspace = await world.workspace({ ...policy("true"), "a.js": numbered(40), "b.js": "b\n", "c.js": "c\n" });
  const first = "echo mine >> a.js; echo first >> b.js; seq -f 'long %g' 300 >> c.js; touch started";
  const second = "echo second >> b.js; sed -i '1i one\\ntwo\\nthree' c.js";
  const operation = await world.start(workspace, "Edit", {
    command: `if [ -e started ]; then ${second}; else ${first}; fi`,
  });
  const app = await openReview(world, operation);
  await app.see("mine", DIFF);
  await app.press("v");
  await app.see("1 of 4 viewed", FILES);
  await app.press("v");
  await app.see("2 of 4 viewed", FILES);
  await app.see("long 1", DIFF);
  await app.run((diff) => document.querySelector(diff).scrollBy(0, 2500), DIFF);
  await app.click(button("Comment on line 130"));
  await app.type(field(/^Comment$/), "Is this needed?");
  await app.click(button("Save comment"));
  await app.see("Pending", DIFF);
  const place = await until("a line", () => topLine(app));

  world.write(workspace.path, { "a.js": `theirs\n${numbered(40)}`, "theirs.js": "theirs\n" });
  await world.git(workspace.path, "add", ".");
  await world.git(workspace.path, "commit", "-m", "Move the target");
  await world.call("operation.say", { operation, text: "Once more" });
  assert.equal((await judged(world, operation, 2)).onto, await world.git(workspace.path, "rev-parse", "main"));

  await app.see("Ready to land", VERDICT);
  await app.see("2 files changed after");
  await app.find("[aria-label='Your comment on line 133']");
  assert.deepEqual([await isViewed(app, "a.js"), await isViewed(app, "b.js")], [true, false]);
  const stays = (after) => until(`the place to be kept after ${after}`, async () => (await topLine(app)) === place);
  await stays("an update");
  await app.click(button("Split"));
  await app.find("[data-side]");
  await stays("a change of layout");
  await app.run(() => location.reload());
  await stays("coming back");

  await app.click(role("switch", "Since my last look"));
  await app.gone("a.js", FILES);
  await app.click(button("b.js", FILES));
  await app.see("second", `${DIFF} .added`);
  assert.doesNotMatch(await app.text(`${DIFF} .added`), /first|theirs|long/);
  // This records a look, which must not take away what is being shown.
  await app.press("v");
  await app.see("2 of 4 viewed", FILES);
  await app.see("2 files changed after");
});

scenario("every kind of file is shown for what it is, and an override needs a reason", async (world) => {
  const workspace = await world.workspace({
    ...policy("true"),
    "old.js": numbered(20),
    "tool.sh": "true\n",
    "icon.png": readFileSync(join(ROOT, "src-tauri/icons/32x32.png")),
    "wide.js": numbered(200, "wide"),
  });
  const command = [
    "mv old.js new.js; chmod +x tool.sh; ln -s new.js link; printf 'a\\0b' > data.bin",
    "cat icon.png icon.png > both; mv both icon.png; seq 900000 > huge.js; seq 50000 > many.js",
    "printf '<svg onload=\"document.title=1\"/>\\342\\200\\256' > '<b>.svg'; seq -s , 20000 > oneline.js",
    "sed -i 's/^wide 100$/wide hundred/' wide.js",
  ].join("; ");
  const operation = await world.start(workspace, "Do a bit of everything", { command, checks: ["false"] });
  const app = await openReview(world, operation);
  const shows = async (file, text) => {
    await app.click(button(file, FILES));
    await app.see(text, DIFF);
  };
  await shows("<b>.svg", /<svg onload="document.title=1"\/>\s*U\+202E/);
  await shows("data.bin", "Binary file, 3 B");
  await shows("huge.js", /too many to show|Too large to compare/);
  await shows("icon.png", /Before\s+32 × 32.*After\s+32 × 32/s);
  await shows("link", "Added as a symbolic link");
  assert.deepEqual(await app.violations(), []);
  await shows("new.js", "Renamed from old.js, with the same content");
  await shows("oneline.js", /[\d,]+ more characters/);
  await shows("tool.sh", "Was a plain file, is now an executable");
  await shows("wide.js", "97 unchanged lines");
  await app.click(button("Show 20 lines up to line 96"));
  await app.see("76 unchanged lines", DIFF);
  await shows("many.js", /^20$/m);
  assert.ok((await app.all(".review-line")).length < 200, "only the lines in view are drawn");

  await app.click(button("Override…"));
  assert.ok(await app.run((confirm) => confirm.disabled, await app.find(button("Override and land"))));
  await app.type(field("Reason for the override"), "The check is wrong");
  await app.click(button("Override and land"));
  const { changes } = await world.reaches(operation, "landed");
  assert.equal(changes[0].consent.override_reason, "The check is wrong");
});
