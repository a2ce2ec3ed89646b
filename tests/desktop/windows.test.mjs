import assert from "node:assert/strict";
import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { about, button, descendants, field, output, scenario, until } from "./harness/index.mjs";
import { blockedRun } from "./sample.mjs";

const call = (app, command, params = {}) => app.invoke("call", { command, params });
const openTerminal = (world, { id }) => world.call("terminal.open", { workspace: id, cols: 80, rows: 24 });

scenario("two windows answering one request give one outcome, and both show it", async (world) => {
  const operation = await blockedRun(world);
  const [{ id: approval }] = (await world.call("operation.get", { operation })).approvals;
  const app = await world.launch();
  const center = await app.switchTo("main");
  await app.click(button("Count every price", "[aria-label='Live runs']"));
  await app.click(button("Open in a new window"));
  const torn = await app.switchTo("run");

  // Each page presses its button on a signal that reaches both at once.
  const arm = async (name) => {
    await app.enabled(button(name));
    const listen = (control) => {
      window.signal = new BroadcastChannel("answer");
      window.signal.onmessage = () => control.click();
    };
    await app.run(listen, await app.find(button(name)));
  };
  await arm(/^Deny$/);
  await app.switchTo(center);
  await arm("Allow once");
  await app.run(() => new BroadcastChannel("answer").postMessage("now"));

  const closings = async () =>
    (await world.call("journal.list", { operation }))
      .map(({ event }) => event)
      .filter(({ type }) => type === "approval_closed");
  const { answer } = await until("an answer", async () => (await closings())[0]);
  const allowed = answer.kind === "allow";
  await world.reaches(operation, allowed ? "review" : "completed");
  for (const window of [center, torn]) {
    await app.switchTo(window);
    await app.see(allowed ? "Review" : "Completed", "[aria-label=Status]");
    assert.deepEqual(await app.all(button("Allow once")), []);
    const late = await call(app, "approval.answer", { approval, answer: { kind: "allow" } });
    assert.equal(late.error.code, "already_answered");
  }
  assert.equal((await closings()).length, 1);
});

scenario("a restricted window is refused by its capability and by the supervisor", async (world) => {
  const workspace = await world.workspace();
  const operation = await world.start(workspace, "Add a file", { command: "touch new" });
  const [own, other] = [await openTerminal(world, workspace), await openTerminal(world, workspace)];
  const app = await world.launch();
  const refusedByCapability = async (command, params) => {
    const { error } = await call(app, command, params);
    assert.deepEqual([error.code, /capability/.test(error.message)], ["forbidden", true], command);
  };

  for (const kind of ["run", "review"]) {
    await app.openWindow({ kind, operation });
    assert.equal((await call(app, "operation.get", { operation })).reply.id, operation);
    await refusedByCapability("settings.set", { settings: { editor: "true" } });
    await refusedByCapability("terminal.input", { terminal: own.id, data: "" });
    assert.match((await app.invoke("pick_folder")).error, /not allowed/);
    assert.deepEqual((await app.invoke("window_info")).reply.authority, ["read", "control", "decide"]);
  }

  await app.openWindow({ kind: "terminal", terminal: own.id });
  await refusedByCapability("operation.get", { operation });
  await refusedByCapability("operation.approve", { operation, land: true });
  assert.match((await app.invoke("open_window", { view: { kind: "main" } })).error, /not allowed/);
  assert.match((await app.invoke("open_in_editor", { operation })).error, /not allowed/);

  // These are of the class that the capability allows, so only the supervisor stands in their way.
  assert.deepEqual(
    (await call(app, "terminal.list")).reply.map(({ id }) => id),
    [own.id],
  );
  for (const [command, params] of [
    ["terminal.input", { terminal: other.id, data: btoa("exit\n") }],
    ["terminal.close", { terminal: other.id }],
    ["terminal.open", { workspace: workspace.id, cols: 80, rows: 24 }],
  ]) {
    const { error } = await call(app, command, params);
    assert.deepEqual([error.code, /capability/.test(error.message)], ["forbidden", false], command);
  }
  assert.deepEqual(
    (await world.call("terminal.list")).map(({ exit_code }) => exit_code),
    [null, null],
  );
});

scenario("every window comes back where it was, unless its terminal has gone", async (world) => {
  const workspace = await world.workspace();
  const operation = await world.start(workspace, "Add a file", { command: "touch new" });
  const terminal = (await openTerminal(world, workspace)).id;
  const views = [{ kind: "main" }, { kind: "run", operation }, { kind: "review", operation }];
  let app = await world.launch();
  const places = async () =>
    (await world.display.windows(app.pid)).map(({ x, y, width, height }) => `${width}x${height}+${x}+${y}`).sort();
  const kinds = async () => (await app.windows()).map(({ kind }) => kind).sort();
  const hasKinds = (...wanted) => until(`the windows ${wanted}`, async () => `${await kinds()}` === `${wanted}`);

  for (const [index, view] of [...views, { kind: "terminal", terminal }].entries()) {
    await app.openWindow(view);
    await app.resize(920 + 30 * index, 620 + 20 * index, [40 + 50 * index, 30 + 40 * index]);
  }
  await app.switchTo("run");
  await app.invoke("open_window", { view: views[1] });
  await world.settings({ theme: "high_contrast" });
  await app.switchTo("terminal");
  await app.find("html[data-theme=high_contrast]");
  const before = await places();
  assert.equal(before.length, 5, "a run has one window, however often it is torn off");
  await app.quit();

  app = await world.launch();
  await hasKinds("main", "main", "review", "run", "terminal");
  await until("the same places", async () => !assert.deepEqual(await places(), before));
  await app.switchTo("run");
  await app.see("Add a file", "h1");

  await app.switchTo("main");
  await world.call("terminal.close", { terminal });
  await hasKinds("main", "main", "review", "run");
});

scenario("a second launch raises the first, and the webview's settings stay with the webview", async (world) => {
  const app = await world.launch({ args: ["--safe-graphics"], env: { WEBKIT_DISABLE_COMPOSITING_MODE: "0" } });
  await app.find(field("Repository path"));
  assert.equal((await app.invoke("window_info")).reply.safeGraphics, true);

  const variables = (pid) => about(pid, "environ").match(/(?<=^|\0)(WEBKIT|TAURI)_[^\0]*/g);
  const page = descendants(app.pid).find((pid) => about(pid, "comm").startsWith("WebKitWebProces"));
  assert.ok(variables(page).includes("WEBKIT_DISABLE_DMABUF_RENDERER=1"));
  assert.notEqual(readlinkSync(`/proc/${page}/ns/mnt`), readlinkSync(`/proc/${app.pid}/ns/mnt`), "it is sandboxed");
  const supervisor = (await call(app, "status")).reply.pid;
  assert.deepEqual(variables(supervisor), ["WEBKIT_DISABLE_COMPOSITING_MODE=0"], "only the user's own is passed on");

  const [window] = await world.display.windows(app.pid);
  await world.display.xdotool("windowminimize", "--sync", window.id);
  await output(join(world.bin, "reeve-desktop"), [], { env: world.env });
  await until("the window to return", async () => (await world.display.windows(app.pid))[0]?.id === window.id);
});

scenario("a window that stops listening holds nothing up, and a reload releases its streams", async (world) => {
  const workspace = await world.workspace();
  const app = await world.launch();
  await app.find(field("Objective"));
  const { pid } = await world.call("status");
  const connections = () => about(pid, "net/unix").match(/ 03 \d+ .*supervisor\.sock/g).length;
  const before = connections();

  await app.run(async () => {
    const { invoke, transformCallback } = window.__TAURI_INTERNALS__;
    window.batches = 0;
    for (let stream = 0; stream < 5; stream++) {
      const channel = `__CHANNEL__:${transformCallback(() => window.batches++)}`;
      await invoke("stream_open", { command: "state.follow", params: {}, channel });
    }
  });
  await until("the snapshots", () => app.run(() => window.batches === 5));
  await world.start(workspace, "Add a file", { command: "touch new" });
  await app.find(button(/^Review/, "[aria-label='Needs you']"));
  assert.equal(await app.run(() => window.batches), 5, "nothing is sent until a batch is acknowledged");
  assert.ok(connections() >= before + 5);

  await app.send("POST", "/refresh");
  await app.find(button(/^Review/, "[aria-label='Needs you']"));
  await until("the streams to be released", () => connections() <= before);
});
