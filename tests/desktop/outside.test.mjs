// Text from agents and repositories, and the ways out of the app.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { button, role, scenario, steps, until } from "./harness/index.mjs";

/** Stands in for a browser and an editor. `opened()` gives the arguments of the next one to be started. */
function recorders(world) {
  const log = join(world.scratch, "opened");
  const recorder = `#!/bin/sh\nprintf '%s\\n' "$(basename "$0")" "$@" >${log}.new && mv ${log}.new ${log}\n`;
  const bin = world.write("bin", { "xdg-open": recorder, editor: recorder, notepad: recorder });
  const desktop = world.write("xdg", {
    "applications/notepad.desktop": `[Desktop Entry]\nType=Application\nName=Notepad\nExec=${bin}/notepad %f\n`,
    "mimeapps.list": "[Default Applications]\ntext/plain=notepad.desktop\n",
  });
  const opened = async () => {
    const words = (await until("a program to be opened", () => readFileSync(log, "utf8"))).trim().split("\n");
    rmSync(log);
    return words;
  };
  return { env: { PATH: `${bin}:${world.env.PATH}`, XDG_DATA_HOME: desktop, XDG_CONFIG_HOME: desktop }, log, opened };
}

scenario("hostile text stays text, and a link opens only after a look at its address", async (world) => {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const site = `http://127.0.0.1:${server.address().port}`;
  const html = `<img src="${site}/tag" onerror="window.ran=1"><script>window.ran=1</script>`;
  const file = "<img src=x onerror=window.ran=1>\u202Egnp.html";
  const script = steps(
    { write: { path: file, content: `${html}\n` } },
    {
      text: `${html}\n\n![picture](${site}/markdown) [the docs](${site}/link) [run me](javascript:window.ran=1)`,
      shell: "touch 'safe\u202Etxt.sh'",
    },
  );
  const operation = await world.start(await world.workspace(), `<b id=bold>Title</b>${script}`, { permissions: "ask" });
  const { env, log, opened } = recorders(world);
  const app = await world.launch({ env });
  const inert = async () => {
    const made = await app.run(() => [window.ran, document.querySelectorAll("body img, body script, #bold").length]);
    assert.deepEqual(made, [null, 0]);
  };

  await app.see("<b id=bold>Title</b>", "[aria-label='Needs you']");
  await inert();
  await app.click(button("Title", "[aria-label='Live runs']"));
  await app.see(html, "[aria-label='Permission request']");
  await app.click(button("Allow once"));
  await app.see(/safe\W*U\+202E\W*txt\.sh/, "[aria-label='Permission request']");
  assert.doesNotMatch(await app.text("[aria-label='Permission request']"), /\u202E/);
  await app.see(html, role("log", "Transcript"));
  await inert();

  await app.click(button("the docs"));
  await app.see(`${site}/link`, "dialog");
  assert.equal(existsSync(log), false);
  await app.click(button("Open link"));
  assert.deepEqual(await opened(), ["xdg-open", `${site}/link`]);

  await app.click(button("Allow once"));
  await world.reaches(operation, "review");
  await app.click(button("Review change"));
  await app.see(html, "[aria-label=Diff]");
  assert.doesNotMatch(await app.text("[aria-label='Files by risk']"), /\u202E/);
  await inert();

  // Were markup ever to get in, the page still could not run it, load from outside, or leave.
  const refusals = await app.run(async (site) => {
    const blocked = new Set();
    const both = Promise.withResolvers();
    addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
      if (blocked.add(effectiveDirective.split("-")[0]).size === 2) both.resolve();
    });
    document.body.insertAdjacentHTML("beforeend", `<img src="${site}/injected" onerror="window.ran=1">`);
    await both.promise;
    window.stayed = true;
    window.open(`${site}/popup`);
    location.href = `${site}/navigation`;
    return [...blocked].sort();
  }, site);
  assert.deepEqual(refusals, ["img", "script"]);
  for (const url of ["file:///etc/hostname", "javascript:1", "--help"]) {
    assert.equal((await app.invoke("open_link", { url })).error.code, "invalid_request");
  }
  assert.deepEqual(await app.run(() => [window.stayed, window.ran]), [true, null]);
  assert.deepEqual([requests, existsSync(log)], [[], false]);
});

scenario("the editor opens what is inside a worktree, and nothing is ever run", async (world) => {
  const command = "printf '#!/bin/sh\\ntouch ran' > 'a tool.sh'; chmod +x 'a tool.sh'; ln -s /etc/hostname link";
  const operation = await world.start(await world.workspace(), "Add a tool", { command });
  const { worktree } = await world.reaches(operation, "review");
  const { env, log, opened } = recorders(world);
  const app = await world.launch({ env });
  const open = (path) => app.invoke("open_in_editor", { operation, path });

  await open();
  assert.deepEqual(await opened(), ["xdg-open", worktree]);
  await open("a tool.sh");
  assert.deepEqual(await opened(), ["notepad", join(worktree, "a tool.sh")]);

  await world.settings({ editor: "editor --title 'two words'" });
  await open("a tool.sh");
  assert.deepEqual(await opened(), ["editor", "--title", "two words", join(worktree, "a tool.sh")]);
  for (const path of ["link", "..", "/etc/hostname"]) assert.equal((await open(path)).error.code, "forbidden", path);
  assert.equal(existsSync(log), false);

  await world.settings({ editor: "no-such-editor" });
  assert.match((await open()).error.message, /no-such-editor/);
});
