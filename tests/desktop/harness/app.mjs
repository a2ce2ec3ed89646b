// The real app under WebKitWebDriver. Whatever looks for something waits until it is there.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { json } from "node:stream/consumers";
import { matching, toTarget } from "./locate.mjs";
import { alive, children, end, output } from "./processes.mjs";
import { until } from "./wait.mjs";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const KEYS = {
  Backspace: "\uE003",
  Tab: "\uE004",
  Enter: "\uE006",
  Shift: "\uE008",
  Control: "\uE009",
  Alt: "\uE00A",
  Escape: "\uE00C",
  Space: " ",
  PageUp: "\uE00E",
  PageDown: "\uE00F",
  End: "\uE010",
  Home: "\uE011",
  ArrowLeft: "\uE012",
  ArrowUp: "\uE013",
  ArrowRight: "\uE014",
  ArrowDown: "\uE015",
  Delete: "\uE017",
};

/** Below the range that the kernel hands out, so that nothing takes it between this look and the driver's start. */
function freePort() {
  return until("a free port", async () => {
    const port = 10_000 + Math.floor(Math.random() * 20_000);
    const server = createServer().listen(port, "127.0.0.1");
    await once(server, "listening");
    await once(server.close(), "close");
    return port;
  });
}

function reveal(element) {
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The driver finds a point and then presses it. If the page has moved in between, the press is kept from it. */
function aim(element) {
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
  const watching = new AbortController();
  let [pressedAt, missed] = [null, false];
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const watch = (event) => {
    const hits = event.composedPath().includes(element);
    if (!pressedAt && event.type.endsWith("down")) [pressedAt, missed] = [place(), !hits];
    else if (pressedAt && event.type.endsWith("up") && !hits && element.isConnected) missed ||= place() !== pressedAt;
    if (!missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  // An option's events go to its list.
  for (const type of element.matches("option") ? [] : ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    window.addEventListener(type, watch, { capture: true, signal: watching.signal });
  }
  window.endClick = () => {
    watching.abort();
    return missed;
  };
}

export class App {
  /** What the app and its driver have printed. */
  output = "";

  async start(binary, args, env, display) {
    this.display = display;
    const port = await freePort();
    this.url = `http://127.0.0.1:${port}`;
    this.driver = spawn(await output("which", ["WebKitWebDriver"]), [`--port=${port}`], {
      env: { ...env, TAURI_WEBVIEW_AUTOMATION: "true" },
    });
    for (const pipe of [this.driver.stdout, this.driver.stderr]) {
      pipe.on("data", (text) => {
        this.output = (this.output + text).slice(-8000);
      });
    }
    await until("WebKitWebDriver", () => this.send("GET", "/status"));
    const alwaysMatch = { "webkitgtk:browserOptions": { binary, args }, timeouts: { script: 300_000 } };
    const { sessionId } = await this.send("POST", "/session", { capabilities: { alwaysMatch } });
    this.url += `/session/${sessionId}`;
    [this.pid] = children(this.driver.pid);
    await until("the page", () => this.run(() => location.protocol === "tauri:" && document.readyState === "complete"));
  }

  /** One W3C WebDriver command. */
  async send(method, path, body = method === "POST" ? {} : undefined) {
    // The driver never answers if the app dies as it starts.
    const signal = AbortSignal.timeout(240_000);
    // Not `fetch`, which takes several times the processor for each of a test's thousands of commands.
    const response = await new Promise((resolve, reject) => {
      request(this.url + path, { method, signal, agent: false }, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    const { value } = await json(response);
    if (response.statusCode !== 200) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }

  /** Runs a function in the page, awaiting it if it is async. It sees its arguments and none of the test's scope. */
  run(inPage, ...args) {
    return this.send("POST", "/execute/sync", { script: `return (${inPage})(...arguments)`, args });
  }

  /** Calls the shell as this window's page could. Gives `{ reply }` or `{ error }`. */
  async invoke(command, args = {}) {
    const inPage = (command, args) =>
      window.__TAURI_INTERNALS__.invoke(command, args).then(
        (reply) => JSON.stringify({ reply }),
        (error) => JSON.stringify({ error }),
      );
    return JSON.parse(await this.run(inPage, command, args));
  }

  /** The elements that match now, as arguments for `run`. */
  all(target) {
    return this.run(matching, toTarget(target));
  }

  find(target) {
    return until(toTarget(target).label, async () => (await this.all(target))[0]);
  }

  /** Acts on the first match that is enabled, again if the page has replaced or covered it meanwhile. */
  #act(target, action, prepare = reveal) {
    const enabled = `(target) => (${matching})(target).find((each) => !each.matches(":disabled, [aria-disabled=true]"))`;
    return until(`an enabled ${toTarget(target).label}`, async () => {
      const element = await this.run(enabled, toTarget(target));
      if (!element) return false;
      await this.run(prepare, element);
      return (await action(`/element/${element[ELEMENT]}`)) !== false;
    });
  }

  /** Waits until a control can be used. */
  enabled(target) {
    return this.#act(target, () => {});
  }

  click(target) {
    const click = async (path) => {
      const failure = await this.send("POST", `${path}/click`).then(
        () => null,
        (error) => error,
      );
      // The click may have closed the page.
      const missed = await this.run(() => window.endClick?.()).catch(() => false);
      if (failure) throw failure;
      return !missed;
    };
    return this.#act(target, click, aim);
  }

  /** Focuses a field and types after what it holds. */
  type(target, text) {
    return this.#act(target, (path) => this.send("POST", `${path}/value`, { text }));
  }

  /** Presses chords, such as `j`, `Enter` or `Control+Shift+j`, wherever the focus is. */
  press(...chords) {
    return this.#keys(chords.map((chord) => chord.split(/\+(?=.)/).map((key) => KEYS[key] ?? key)));
  }

  /** Types wherever the focus is. */
  write(text) {
    return this.#keys([...text].map((key) => [key === "\n" ? KEYS.Enter : key]));
  }

  #keys(chords) {
    const actions = chords.flatMap((keys) => [
      ...keys.map((value) => ({ type: "keyDown", value })),
      ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
    ]);
    return this.send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** The text that is drawn in every match now. */
  text(target = "body") {
    return this.run(`(target) => (${matching})(target).map((each) => each.innerText).join("\\n")`, toTarget(target));
  }

  async #shows(wanted, target) {
    const text = await this.text(target);
    return typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
  }

  see(wanted, target) {
    return until(`the text ${wanted}`, () => this.#shows(wanted, target));
  }

  gone(unwanted, target) {
    return until(`the text ${unwanted} to go`, async () => !(await this.#shows(unwanted, target)));
  }

  /** The handle and view of each window whose page has loaded. Afterwards, say which to use with `switchTo`. */
  async windows() {
    const found = [];
    for (const handle of await this.send("GET", "/window/handles")) {
      await this.send("POST", "/window", { handle });
      found.push({ handle, ...(await this.invoke("window_info")).reply.view });
    }
    return found;
  }

  /** Takes a handle, or a kind of window: `main`, `run`, `review` or `terminal`. Returns the handle. */
  async switchTo(which) {
    const { handle } = await until(`the window ${which}`, async () =>
      (await this.windows()).find(({ handle, kind }) => which === handle || which === kind),
    );
    await this.send("POST", "/window", { handle });
    return handle;
  }

  /** Opens a window as the UI does, and switches to it. */
  async openWindow(view) {
    const before = await this.send("GET", "/window/handles");
    const { error } = await this.invoke("open_window", { view });
    if (error) throw new Error(error.message ?? error);
    const fresh = async () => (await this.send("GET", "/window/handles")).find((each) => !before.includes(each));
    return this.switchTo(await until("a new window", fresh));
  }

  /** Resizes the window that has the focus, which must be at a scale of 100%. */
  async resize(width, height, [x, y] = [0, 0]) {
    await until("the focus", () => this.run(() => document.hasFocus()));
    await this.display.xdotool("getactivewindow", "windowmove", x, y, "windowsize", width, height);
    await until("the new size", () =>
      this.run((...size) => `${[innerWidth, innerHeight]}` === `${size}`, width, height),
    );
    await this.#settle();
  }

  /** Waits for fonts to load and transitions to end. */
  #settle() {
    return this.run(async () => {
      await document.fonts.ready;
      // The screen lags the page by a few frames.
      for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
      const ending = document.getAnimations().filter((each) => each.effect.getComputedTiming().endTime < Infinity);
      await Promise.allSettled(ending.map((each) => each.finished));
    });
  }

  async screenshot(file) {
    await this.#settle();
    // From the X server: without compositing, the driver's own waits for a repaint that may never come.
    await this.display.screenshot(file, await this.display.xdotool("getactivewindow"));
  }

  /** What axe-core finds serious or critical on the page, a line for each element. `only` names some of its rules. */
  async violations(only = undefined) {
    if (!(await this.run(() => "axe" in window))) {
      const script = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
      await this.send("POST", "/execute/sync", { script, args: [] });
    }
    const check = async (only) => {
      // Each rule has a fixed impact, so the milder ones need not run at all.
      const mild = window.axe._audit.rules.filter(({ impact }) => impact === "minor" || impact === "moderate");
      const rules = Object.fromEntries(mild.map(({ id }) => [id, { enabled: false }]));
      const chosen = only ? { runOnly: only } : { rules };
      // A button that is enabled part-way would be judged by the background of one state and the text of the other.
      let changed = false;
      const observer = new MutationObserver(() => {
        changed = true;
      });
      observer.observe(document.body, { subtree: true, attributeFilter: ["disabled", "aria-disabled"] });
      const { violations } = await window.axe.run({ ...chosen, resultTypes: ["violations"], preload: false });
      observer.disconnect();
      if (changed && violations.length > 0) return null;
      return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`),
      );
    };
    return until("the page to keep still for axe-core", async () => {
      await this.#settle();
      return this.run(check, only);
    });
  }

  /** Ends the app as a logout does; with `SIGKILL`, as a crash does. The supervisor goes on. */
  async quit(signal = "SIGTERM") {
    for (const pid of children(this.driver.pid)) await end(pid, signal);
    if (alive(this.driver.pid)) await end(this.driver.pid, "SIGKILL");
    this.driver.stdout.destroy();
    this.driver.stderr.destroy();
  }
}
