// The app on another machine's supervisor, through a real sshd. A tour calls `visit(name)` at each stop.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { machine } from "node:os";
import { join } from "node:path";
import { startBox } from "./harness/box.mjs";
import { startBus } from "./harness/bus.mjs";
import { button, field, output, ROOT, role, until } from "./harness/index.mjs";

export const REMOTE_TOURS = { "another machine: its runs, a dropped link, its settings and its restart": remote };

const named = (label) => `[aria-label='${label}']`;
const TRANSCRIPT = role("log", "Transcript");
const OFFER = named("Earlier supervisor");

async function remote(world, visit) {
  const { menu } = await startBus(world);
  const box = await startBox(world);
  await world.workspace(undefined, "laptop");
  const app = await world.launch();
  const gates = box.write("gates", {});
  const scene = {
    world,
    box,
    app,
    menu,
    // Each machine has its own theme, so it is changed on the page.
    visit: (stop) => visit(stop, { offline: true }),
    gate: (name) => `until test -e ${gates}/${name}; do sleep 0.2; done`,
    open: (name) => box.write("gates", { [name]: "" }),
  };
  await arrive(scene);
  await work(scene);
  await gateway(scene);
  await updates(scene);
  await diagnostics(scene);
  await restarts(scene);
  await comeBack(scene);
}

async function command(app, words, entry) {
  await app.click(button("Jump or command"));
  await app.type(field("Jump or command"), words);
  await app.click(role("option", entry));
}

const typedIn = async (app, target) => app.run((control) => control.value, await app.find(target));

async function arrive({ box, app, visit }) {
  await app.type(field("Objective"), "A draft of the laptop");
  await app.click(button("Switch machine: This machine"));
  await app.type(field("SSH host"), "-oProxyCommand=x");
  await app.click(button("Add and switch"));
  await app.see("is not a host", "dialog");

  await box.drop();
  await app.press("Escape");
  await app.click(button("Switch machine"));
  await app.type(field("SSH host"), "box");
  await app.click(button("Add and switch"));
  await app.see(/Could not reach box: .*(closed|reset|pipe)/i, "dialog");
  assert.deepEqual((await app.invoke("list_hosts")).reply, []);
  await visit("machines-refused");

  await box.mend();
  await box.connection();
  await app.click(button("Add and switch"));
  await app.see("Supervisor running on box");
  await app.find(field("Repository path"));
  assert.deepEqual(await app.all(button("Choose a folder")), []);
  await app.type(field("Repository path"), await box.repository({ "fare.py": "fare = 2\n" }, "ferries"));
  await app.click(button("Add workspace"));
  await app.find(button("Switch workspace: ferries"));
  assert.equal(await typedIn(app, field("Objective")), "");
}

async function work({ world, box, app, menu, visit, gate, open }) {
  const agent = `echo under way; ${gate("run")}; echo while away; echo 'fare = 3' > fare.py; ${gate("end")}`;
  await box.call("profile.save", { name: "script", runtime: "command", command: agent });
  await app.click(`${named("New run")} option[value=script]`);
  await app.type(field("Objective"), "Raise the fare");
  await app.click(button(/^Start$/));
  await app.click(button("Raise the fare", named("Live runs")));
  await app.see("under way", TRANSCRIPT);
  const [{ id: operation }] = await box.call("operation.list");
  assert.deepEqual(await world.call("operation.list"), []);

  const ran = join(box.scratch, "editor-ran");
  await box.settings({ editor: `touch ${ran}` });
  assert.match((await app.invoke("open_in_editor", { operation })).error.message, /^This is on box, at `\//);
  assert.equal(existsSync(ran), false);

  await app.click(button(/^New terminal$/));
  await app.find(".xterm-helper-textarea:focus");
  await app.write(`echo $((6 * 7))nd; ${gate("run")}; echo $((7 * 7))th; touch ${box.scratch}/printed\n`);
  await app.see("42nd", ".xterm-rows");

  await box.drop();
  await app.see("No link to box; its runs go on.");
  await app.see("The link to box is down");
  await menu("No link to box");
  open("run");
  await until("the shell to go on", () => existsSync(join(box.scratch, "printed")));
  assert.match(await app.text(TRANSCRIPT), /under way/, "the last state stays");
  await visit("link-lost");
  await box.mend();
  await app.see("while away", TRANSCRIPT);
  await app.see("49th", ".xterm-rows");
  assert.equal((await app.text(TRANSCRIPT)).match(/^under way$/gm).length, 1);
  await app.click(button("Hide the dock"));

  open("end");
  await menu("1 needs you on box");
  const center = await app.switchTo("main");
  await app.openWindow({ kind: "review", operation });
  await app.see("fare = 3", named("Diff"));
  await app.see("Supervisor running on box");
  await until("both titles to name the host", async () => {
    const titles = (await world.display.windows(app.pid)).map(({ title }) => title).sort();
    return `${titles}` === "Reeve on box,Review: Raise the fare – Reeve on box";
  });
  for (const name of ["switch_machine", "forget_host", "restart"]) {
    assert.match((await app.invoke(name, { host: "box", now: true })).error, /not allowed/);
  }
  await app.click(button(/^Approve and land/));
  const { workspace } = await box.reaches(operation, "landed");
  const { path } = (await box.call("workspace.list")).find(({ id }) => id === workspace);
  assert.equal(readFileSync(join(path, "fare.py"), "utf8"), "fare = 3\n");

  await app.switchTo(center);
  await app.click(button("Switch machine: box"));
  await app.click(button("Switch to this machine"));
  await app.find(button("Switch workspace: laptop"));
  assert.equal(await typedIn(app, field("Objective")), "A draft of the laptop");
  await until("the torn-off window to close", async () => (await world.display.windows(app.pid)).length === 1);
  await menu("Nothing needs you");
  await command(app, "box", "Switch to the machine box");
  await app.find(button("Switch workspace: ferries"));
}

async function gateway({ app, visit }) {
  await command(app, "gateway", "Gateway");
  await app.see("Off", named("Gateway"));
  await app.type(field(/^Port$/), "\uE003\uE003\uE003\uE0030");
  await app.click(button("Turn on"));
  await app.see("Listening", named("Gateway"));
  const [url, port] = (await app.text(named("Gateway"))).match(/http:\/\/127\.0\.0\.1:(\d+)/);
  await app.see(`ssh -N -L ${port}:127.0.0.1:${port} box`, named("Gateway"));

  await app.type(field(/^Name$/), "bot");
  await app.click(field(/^Control/));
  await visit("settings-gateway");
  await app.click(button("Make token"));
  await app.see(/bot\s+Read\s+Control\s+made/, named("Tokens"));
  await app.find(button("Copy the secret"));
  const authorization = `Bearer ${await app.text(`${named("New token")} code`)}`;
  const ask = async () => (await fetch(`${url}/v1/models`, { headers: { authorization } })).status;
  assert.equal(await ask(), 200);
  await visit("settings-gateway-secret");
  await app.click(button("Done"));
  await app.gone(/reeve_[0-9a-f]{64}/);

  await app.click(button("Revoke bot"));
  await app.click(button("Revoke it"));
  await app.see("There is no token");
  assert.equal(await ask(), 401);
  await app.click(button("Turn off"));
  await app.find(button("Turn on"));
  await assert.rejects(ask());
}

async function updates({ box, app, visit }) {
  const file = `reeve-cli-99.0.0-linux-${machine()}.tar.gz`;
  const folder = box.write("release", { [file]: "A newer Reeve" });
  const sign = async () => {
    const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    await output(join(ROOT, "scripts/sign-release"), [join(box.write("keys", { pem }), "pem"), "99.0.0", folder]);
    return readFileSync(join(folder, "release.pub"), "utf8");
  };
  const feed = createServer(({ url }, response) => response.end(readFileSync(join(folder, url))));
  await once(feed.listen(0, "127.0.0.1").unref(), "listening");

  await command(app, "updates", "Updates");
  await app.see("Off", named("Updates"));
  await app.type(field("Feed URL"), `http://127.0.0.1:${feed.address().port}/release.json`);
  await app.click(field("Public key"));
  await app.write(await sign());
  await app.click(button("Turn updates on"));
  await app.click(button("Check now"));
  await app.find(button("Reeve 99.0.0 is available", "footer"));
  await app.click(button("Download 99.0.0"));
  await app.see(`tar -xzf ${box.home}/updates/${file}`, named("Updates"));
  await visit("settings-updates");

  await sign();
  await app.click(button("Check now"));
  await app.see("The update is refused", named("Updates"));
  await visit("settings-updates-refused");
  await app.click(button("Turn updates off"));
  await app.gone("99.0.0");
}

async function diagnostics({ world, app, visit }) {
  await command(app, "diagnostics", "Diagnostics");
  const report = await until("the report", () => typedIn(app, field("The report")));
  assert.equal(JSON.parse(report).runs[0].status, "landed");
  await visit("settings-diagnostics");
  await app.click(button("Save as"));
  const file = join(world.env.HOME, "reeve-diagnostics.json");
  await until("the file to be saved", async () => {
    const dialog = (await world.display.windows(app.pid)).find(({ title }) => title === "Save diagnostics");
    if (dialog) await world.display.xdotool("windowactivate", dialog.id, "key", "Return");
    // A second press is for a dialog that was not ready. Sooner, it could reach the window behind.
    return dialog ? until("the file", () => existsSync(file), 10_000) : existsSync(file);
  });
  await app.see(`Saved ${file}`);
  assert.equal(readFileSync(file, "utf8"), report);
}

async function restarts({ box, app, visit, gate, open }) {
  const meetEarlier = async (protocol) => {
    const pid = await box.disguise(protocol);
    await box.drop();
    await app.see("No link to box");
    await box.mend();
    await app.see(/on box is still Reeve 0\.0\.1.*1 run is working/, OFFER);
    return pid;
  };
  const [workspace] = await box.call("workspace.list");
  const command = `echo >> starts; echo "start $(wc -l < starts)"; ${gate("long")}`;
  const operation = await box.start(workspace, "Take a while", { command });
  await app.click(button("Take a while", named("Live runs")));
  await app.see("start 1", TRANSCRIPT);

  const first = await meetEarlier(1);
  await visit("restart-offer");
  await app.click(button("Restart when idle"));
  await app.click(button("Stop waiting"));
  await app.find(button("Restart when idle"));
  assert.equal((await box.call("status")).pid, first);
  await app.click(button("Restart now"));
  await app.see("start 2", TRANSCRIPT);
  await app.gone(/./, OFFER);

  // With another protocol, the window gets no state at all.
  const second = await meetEarlier(0);
  assert.notEqual(second, first);
  await app.click(button("Restart when idle"));
  await until("the shell to wait", async () => (await app.invoke("outdated")).reply.pending);
  await visit("restart-waiting");
  assert.equal((await box.call("status")).pid, second);
  open("long");
  await app.gone(/./, OFFER);
  await app.see("Supervisor running on box");
  assert.notEqual((await box.call("status")).pid, second);
  const { instances } = await box.reaches(operation, "review");
  assert.equal(instances.length, 2, "the second restart interrupted no agent");
}

async function comeBack({ world, box, visit }) {
  await world.app.quit();
  await box.drop();
  const app = await world.launch();
  await app.see("Reeve cannot reach box", "h1");
  await visit("host-down");
  await app.click(button("Switch to this machine"));
  await app.find(button("Switch workspace: laptop"));
  await app.click(button("Switch machine: This machine"));
  await app.find(button("Switch to box"));
  await visit("machines");
  await app.click(button("Remove box"));
  await app.gone("box", "dialog ul");
  assert.deepEqual(JSON.parse(readFileSync(join(world.home, "desktop/machines.json"))), { hosts: [], current: null });
}
