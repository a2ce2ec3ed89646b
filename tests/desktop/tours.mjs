// Every screen and state of the app, reached through a live supervisor. A tour calls `visit(name)` at each stop.

import assert from "node:assert/strict";
import { readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, field, output, role, scenario, steps, until } from "./harness/index.mjs";
import { BUGGY, contestedRun, readyRuns } from "./sample.mjs";

const NEEDS = "[aria-label='Needs you']";
const DIFF = "[aria-label=Diff] .review-line";

export const TOURS = {
  "first steps": firstSteps,
  "agents at work": atWork,
  "things going wrong": troubles,
  "budgets, upkeep and the gate": upkeep,
};
export const DISPLAY = { screen: [2560, 1080], decorated: false };

/** Changes the theme through the settings; or, with no supervisor to keep them, on the page. */
export async function wear(world, theme, { offline = false } = {}) {
  if (offline) await world.app.run((name) => Object.assign(document.documentElement.dataset, { theme: name }), theme);
  else await world.settings({ ...world.preferences, theme });
  await world.app.find(`html[data-theme=${theme}]`);
}

/** WebKitWebDriver aims its pointer as if the page were not scaled. */
async function activate(app, target) {
  await until("a control", async () => app.run((control) => !control.click(), await app.find(target)));
}

async function go(app, destination) {
  await activate(app, button(destination, "[aria-label=Destinations]"));
  await app.see(destination, "h1");
}

async function overlay(app, keys, visit, name) {
  await app.press(keys);
  await app.find("dialog");
  await visit(name);
  await app.press("Escape");
  await app.gone(/./, "dialog");
}

async function firstSteps(world, visit) {
  // A machine with no agent on it, no login shell to find one, and no provider to ready the built-in one.
  const bare = world.write("bare", {});
  for (const tool of ["git", "bwrap", "sh", "true"]) symlinkSync(await output("which", [tool]), join(bare, tool));
  const providers = Object.keys(world.env).filter((name) => /^(ANTHROPIC|OPENAI|GEMINI)_/.test(name));
  const unset = Object.fromEntries(providers.map((name) => [name, undefined]));
  let app = await world.launch({ env: { ...unset, PATH: bare, SHELL: "/bin/false" } });
  await app.see("No agent is ready");
  await visit("no-runtime");
  await app.quit();
  await world.killSupervisor();

  app = await world.launch();
  await app.see("Sandbox on");
  await visit("first-launch");
  await go(app, "Runs");
  await visit("no-workspace");

  await go(app, "Command Center");
  const project = { "package.json": JSON.stringify({ name: "shop", scripts: { test: "node --test" } }) };
  await app.type(field("Repository path"), await world.repository(project, "shop"));
  await app.click(button("Add workspace"));
  await app.find(button("Accept checks"));
  await visit("new-workspace");
  await app.click(button("Accept checks"));
  await app.gone("Accept checks");
  await visit("empty");
  await go(app, "Review");
  await visit("empty-reviews");
  await go(app, "Agents");
  await visit("agents");
  await go(app, "Settings");
  await app.find(field("Workspace settings"));
  await visit("settings");
  await overlay(app, "?", visit, "shortcuts");
  await overlay(app, "Control+o", visit, "workspace-switcher");
}

async function atWork(world, visit) {
  const app = await world.launch();
  await app.click(button("Try the demo"));
  const demo = await until("the demo's agents to need a person", async () => {
    const runs = await world.call("operation.list");
    return runs.length > 1 && runs.every(({ status }) => status === "review" || status === "blocked") && runs;
  });
  const workspace = { id: demo[0].workspace };
  const asking = demo.find(({ status }) => status === "blocked");
  const reviewed = demo.at(-1);
  const busy = { "Document the CSV format": "README.md", "Add a --currency option": "tally/__main__.py" };
  for (const [objective, file] of Object.entries(busy)) {
    await world.start(workspace, objective, { command: `echo >> ${file}; echo Reading ${file}; sleep 3600` });
  }
  await app.see("Add a --currency option", "[aria-label=Fleet]");
  await app.click(button(asking.title, NEEDS));
  await app.click(button(/^New terminal$/));
  await app.find(".xterm-helper-textarea:focus");
  await app.write("git log --oneline | cat\n");
  await app.see(/^[0-9a-f]{7} /m, ".xterm-rows");
  await visit("command-center");
  await app.click(button("Hide the dock"));
  await overlay(app, "Control+k", visit, "palette");
  await go(app, "Runs");
  await app.see(reviewed.title, "table");
  await visit("runs");
  await go(app, "Review");
  await visit("reviews");

  const screens = async (suffix, state) => {
    await go(app, "Runs");
    await activate(app, button(asking.title, "table"));
    await app.find(button("Allow once"));
    await app.find("[role=log] [data-index]");
    await visit(`run${suffix}`, state);
    await go(app, "Review");
    await activate(app, button(reviewed.title, "table"));
    await app.find(DIFF);
    await visit(`review${suffix}`, state);
  };
  await screens("");
  await app.click(button("Split", "[aria-label=Layout]"));
  await app.click(button("", "[aria-label=Checks]"));
  await app.see("OK", "[aria-label='Check output']");
  await visit("review-split-with-output");
  await app.click(button("Close the output"));
  await app.click(button("Unified", "[aria-label=Layout]"));

  for (const [name, width, height, scale] of [
    ["small", 900, 600, 100],
    ["ultrawide", 2560, 1080, 100],
    ["scaled", 1440, 900, 200],
  ]) {
    await app.resize(width, height);
    world.preferences = { scale };
    await world.settings(world.preferences);
    await until("the scale", async () => (await app.run(() => innerWidth)) === (width * 100) / scale);
    await go(app, "Command Center");
    await visit(`command-center-${name}`, { resized: true });
    await screens(`-${name}`, { resized: true });
  }
  world.preferences = {};
  await world.settings(world.preferences);

  await app.openWindow({ kind: "run", operation: reviewed.id });
  await app.find("[role=log] [data-index]");
  await visit("run-window");
  await app.openWindow({ kind: "review", operation: reviewed.id });
  await app.click(button(/^(Approve and land|Land)/));
  await app.see(/landed/i, "[aria-label=Verdict]");
  await visit("review-window-landed");
  const [terminal] = await world.call("terminal.list");
  await app.openWindow({ kind: "terminal", terminal: terminal.id });
  await app.see("git log", ".xterm-rows");
  await visit("terminal-window");
}

async function troubles(world, visit) {
  const passing = { ...BUGGY, "total.py": "def total(prices):\n    return sum(prices)\n" };
  const workspace = await world.workspace(passing, "shop");
  const question = {
    question: "Round each price, or only the total?",
    header: "Rounding",
    multiSelect: false,
    options: ["Each price", "Only the total"].map((label) => ({ label, description: label })),
  };
  const asking = await world.start(
    workspace,
    `Round to the cent${steps({ tool: "AskUserQuestion", args: { questions: [question] } })}`,
  );
  const failed = await world.start(workspace, "Upgrade the parser", { command: "echo 'No such package' >&2; exit 1" });
  const rejected = await world.start(workspace, "Make totals faster", {
    command: "sed -i 's/(prices)$/(prices[1:])/' total.py",
  });
  await Promise.all([world.reaches(asking, "blocked"), world.reaches(failed, "failed")]);
  await world.reaches(rejected, "review");

  const app = await world.launch();
  await app.click(button("Round to the cent", NEEDS));
  await app.see("Only the total");
  await visit("question");
  await app.click(button("Upgrade the parser", "table"));
  await app.see("No such package", role("log", "Transcript"));
  await visit("run-failed");
  await app.click(button("Make totals faster", "[aria-label='Live runs']"));
  await app.find(DIFF);
  await visit("review-rejected");

  const artifacts = join(world.home, "artifacts");
  for (const entry of readdirSync(artifacts, { withFileTypes: true, recursive: true })) {
    if (entry.isFile()) writeFileSync(join(entry.parentPath, entry.name), "damaged");
  }
  await app.click(button("", "[aria-label=Checks]"));
  await app.see("corrupt_artifact");
  await visit("corrupt-artifact");

  // A mount, because permissions do not bind root.
  await output("mount", ["--bind", "--read-only", workspace.path, workspace.path]);
  try {
    await go(app, "Command Center");
    await app.see("read_only_workspace");
    await visit("read-only-workspace");
  } finally {
    await output("umount", ["--lazy", workspace.path]);
  }
  await go(app, "Runs");
  await go(app, "Command Center");

  let release = await world.keepSupervisorAway();
  await app.see("Supervisor lost");
  await visit("supervisor-gone", { offline: true });
  await release();
  await app.see("Interrupted", NEEDS);
  await visit("after-a-crash");
  await app.click(button("Open the Recovery Center"));
  await app.click(button("Verify the journal"));
  await app.see("The journal is intact");
  await visit("recovery");

  release = await world.keepSupervisorAway();
  rmSync(join(world.home, "reeve.db-wal"), { force: true });
  writeFileSync(join(world.home, "reeve.db"), "This is no database.");
  await release();
  await app.see("migration_failed");
  await visit("failed-migration", { offline: true });
}

async function upkeep(world, visit) {
  const workspace = await world.workspace(undefined, "shop");
  const limits = await world.call("limits.get");
  await world.call("limits.set", { limits: { ...limits, scheduler: { ...limits.scheduler, silent_after_ms: 2000 } } });
  const costly = steps({ shell: "touch cart.py" }, { shell: "true", usage: { output: 60_000 } }, { hang: true });
  const spent = await world.start(workspace, `Rewrite the cart${costly}`, { budget: { usd: 0.5 } });
  const quiet = await world.start(workspace, "Profile the checkout", { command: "sleep 3600" });
  await world.start(workspace, "Cache the slow query", { command: "true", after: quiet });
  const app = await world.launch();
  await world.reaches(spent, "blocked");
  await app.see("No sign of work", NEEDS);
  await app.click(button("Rewrite the cart", NEEDS));
  await app.type(field("Objective"), "Add gift cards");
  await app.click(button("Options"));
  await app.type(field("Money"), "$6");
  await visit("budget-spent");
  await app.click(button("Rewrite the cart", "table"));
  await app.find(role("region", "Budget spent"));
  await app.see("This run", "[aria-label='Run details']");
  await visit("run-at-its-budget");
  await go(app, "Spend");
  await app.find(".plot svg");
  await visit("spend");
  await go(app, "Settings");
  const pages = { Budgets: "Each day", Prices: "Cached input", Disk: "Largest runs", Secrets: "No secret" };
  for (const [page, text] of Object.entries(pages)) {
    await app.click(button(page, "[aria-label=Page]"));
    await app.see(text);
    await visit(`settings-${page.toLowerCase()}`);
  }
  await gate(world, visit);
}

async function gate(world, visit) {
  const { app } = world;
  const { workspace } = await contestedRun(world);
  await readyRuns(world, workspace);
  await go(app, "Command Center");
  await app.click(button("All workspaces"));
  await app.click(button("Land all"));
  await visit("land-all");
  await app.click(button("Land them"));
  await app.see("Checking test", "[aria-label='Merge queue']");
  await app.see("1 of 2 have finished", "[aria-label=Fleet]");
  await visit("merge-queue");
  await app.click(button("Charge a minimum fare", "[aria-label=Fleet] tr:not(:has(.tag))"));
  await app.find(button("Open hasty"));
  await visit("best-of-n");
  await app.click(button("Open hasty"));
  await app.see("test_skipped", "[aria-label=Diff]");
  await visit("review-evidence");
  await app.click(button("Receipt"));
  await app.see("Charge a minimum fare", "dialog");
  await visit("receipt");
}

const THEMES = ["dark", "light", "high_contrast"];

/** Makes a test of each tour, with axe-core at every stop. The screens share their parts, so the themes take turns. */
export function testTours(tours) {
  for (const [name, tour] of Object.entries(tours)) {
    scenario(name, async (world) => {
      let stops = 0;
      await tour(world, async (stop, state) => {
        await wear(world, THEMES[stops++ % THEMES.length], state);
        assert.deepEqual(await world.app.violations(), [], stop);
      });
    });
  }
}
