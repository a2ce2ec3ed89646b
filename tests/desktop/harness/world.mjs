// One installation of Reeve: a data folder, a display, repositories, and the app when it is launched.

import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { App } from "./app.mjs";
import { Display } from "./display.mjs";
import { end, output } from "./processes.mjs";
import { Connection } from "./socket.mjs";
import { until } from "./wait.mjs";

export const ROOT = resolve(fileURLToPath(import.meta.url), "../../../..");

/** Scripts the model from inside an objective or a message. tests/model/script.mjs lists what a step can do. */
export const steps = (...list) => `\n\n<steps>${JSON.stringify(list)}</steps>`;

export class World {
  #connection;
  /** Child processes that end with the world. */
  helpers = [];
  /** Other machines, which end with it too. */
  others = [];

  static async create({ bin = process.env.REEVE_TEST_BIN ?? "target/debug", headless = false, ...display } = {}) {
    if (!process.env.REEVE_TEST_OFFLINE) throw new Error("This starts agents, so run it through tests/offline.");
    const world = new World();
    world.bin = resolve(ROOT, bin);
    // Not /tmp, which the sandbox replaces.
    world.scratch = mkdtempSync("/var/tmp/reeve-");
    world.home = join(world.scratch, "data");
    if (!headless) world.display = await Display.start(world.scratch, display);
    world.env = {
      ...(world.display?.env ?? process.env),
      REEVE_HOME: world.home,
      REEVE_UI_DIR: resolve(ROOT, process.env.REEVE_TEST_UI ?? "ui/dist"),
      // WebKit's own sandbox cannot mount this from /var/tmp.
      XDG_RUNTIME_DIR: mkdtempSync("/tmp/reeve-"),
      // Otherwise GTK starts a session bus of its own.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      NO_AT_BRIDGE: "1",
    };
    return world;
  }

  async launch({ args = [], env = {}, binary = join(this.bin, "reeve-desktop") } = {}) {
    this.app = new App();
    await this.app.start(binary, args, { ...this.env, ...env }, this.display);
    return this.app;
  }

  /** Writes files, by path, under a folder of the scratch folder, and returns that folder. */
  write(folder, files) {
    const root = resolve(this.scratch, folder);
    mkdirSync(root, { recursive: true });
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
    }
    return root;
  }

  git(repository, ...args) {
    return output("git", args, { cwd: repository, env: this.env });
  }

  /** A repository with these files committed on `main`. Returns its path. */
  async repository(files = { "README.md": "# Sample\n" }, name = "sample") {
    const path = this.write(name, files);
    await this.git(path, "init", "-b", "main");
    await this.git(path, "add", ".");
    await this.git(path, "commit", "-m", "Start");
    return path;
  }

  /** Makes a repository and adds it. Returns the workspace, whose `path` is the repository's. */
  async workspace(files, name) {
    return this.call("workspace.add", { path: await this.repository(files, name) });
  }

  /** Starts a run: of `command` if there is one, and otherwise of a profile. Returns its id. */
  async start(workspace, objective, { command, checks, ...rest } = {}) {
    const run = { workspace: workspace.id, objective, ...rest };
    return (await this.call("operation.start_custom", { run, command, checks })).id;
  }

  /** Waits for a run to have this status, and returns it. */
  reaches(operation, status) {
    return until(`the run to be ${status}`, async () => {
      const found = await this.call("operation.get", { operation });
      if (found.status !== status) throw new Error(`It is ${found.status}. ${found.failure?.message ?? ""}`);
      return found;
    });
  }

  settings(changes) {
    return this.call("settings.set", { settings: changes });
  }

  /** Runs the CLI and returns its JSON, whatever the exit code. */
  async reeve(args, cwd = this.scratch) {
    const run = output(join(this.bin, "reeve"), [...args, "--json"], { cwd, env: this.env });
    return JSON.parse(await run.catch((failure) => failure.stdout || failure.stderr));
  }

  /** A connection with every authority class, to a supervisor that is started if need be. */
  async connection() {
    if (this.#connection?.closed === false) return this.#connection;
    this.#connection = await Connection.open(this.home).catch(async () => {
      await this.reeve(["list"]);
      return Connection.open(this.home);
    });
    return this.#connection;
  }

  async call(command, params, onItem) {
    return (await this.connection()).call(command, params, onItem);
  }

  /** Ends the supervisor as a crash would, and returns the pid that it had. */
  async killSupervisor() {
    const connection = await this.connection();
    await end(connection.pid, "SIGKILL");
    await until("the connection to end", () => connection.closed);
    return connection.pid;
  }

  /** Kills the supervisor and takes its lock, so that no other starts until the returned function is called. */
  async keepSupervisorAway() {
    await this.connection();
    const holder = spawn("flock", ["--no-fork", join(this.home, "supervisor.lock"), "cat"]);
    this.helpers.push(holder);
    await until("flock to wait its turn", () => readFileSync("/proc/locks", "utf8").includes(` ${holder.pid} `));
    await this.killSupervisor();
    return () => end(holder.pid);
  }

  async end() {
    await this.app?.quit("SIGKILL");
    for (const other of this.others) await other.end();
    this.#connection?.socket.destroy();
    const last = await Connection.open(this.home).catch(() => undefined);
    if (last) await end(last.pid, "SIGKILL");
    for (const helper of this.helpers) await end(helper.pid, "SIGKILL");
    await this.display?.end();
    await output("chmod", ["-R", "u+rwX", this.scratch]).catch(() => {});
    for (const folder of [this.scratch, this.env.XDG_RUNTIME_DIR]) {
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    }
  }
}
