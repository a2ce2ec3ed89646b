// An X server with a window manager, and what can be done to windows from outside.

import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { end, output } from "./processes.mjs";
import { until } from "./wait.mjs";

export class Display {
  static async start(scratch, { screen: [width, height] = [1600, 1000], decorated = true }) {
    // Sockets in /tmp are shared with the real desktop, whose number Xvfb would take from inside our namespace.
    const number = await until("a free display", () => {
      const candidate = randomInt(1000, 30000);
      return !existsSync(`/tmp/.X11-unix/X${candidate}`) && !existsSync(`/tmp/.X${candidate}-lock`) && candidate;
    });
    const display = new Display();
    display.env = { ...process.env, DISPLAY: `:${number}` };
    const options = { env: display.env, stdio: "ignore" };
    const memory = mkdtempSync("/dev/shm/reeve-");
    const screen = ["-screen", "0", `${width}x${height}x24`, "-fbdir", memory];
    display.framebuffer = join(memory, "Xvfb_screen0");
    display.server = spawn("Xvfb", [`:${number}`, ...screen, "-nolisten", "tcp", "-noreset"], options);
    await until("Xvfb", () => display.xdotool("getdisplaygeometry"));
    const [config, ready] = [join(scratch, "openbox.xml"), join(scratch, "openbox.ready")];
    // One key binding, so that all the others reach the app.
    const keys = '<keyboard><keybind key="W-F4"><action name="Close"/></keybind></keyboard>';
    const rule = `<application class="*"><decor>${decorated ? "yes" : "no"}</decor></application>`;
    const settings = `${keys}<theme><keepBorder>no</keepBorder></theme><applications>${rule}</applications>`;
    writeFileSync(config, `<openbox_config xmlns="http://openbox.org/3.4/rc">${settings}</openbox_config>`);
    display.manager = spawn("openbox", ["--config-file", config, "--startup", `touch ${ready}`], options);
    await until("openbox", () => existsSync(ready));
    return display;
  }

  xdotool(...args) {
    return output("xdotool", args.map(String), { env: this.env });
  }

  /** The visible windows of a process, each with its id, title, place and size. */
  async windows(pid) {
    const found = await this.xdotool("search", "--onlyvisible", "--pid", pid).catch(() => "");
    const describe = async (id) => {
      const [title, ...lines] = (await this.xdotool("getwindowname", id, "getwindowgeometry", "--shell", id)).split(
        "\n",
      );
      const { X, Y, WIDTH, HEIGHT } = Object.fromEntries(lines.map((line) => line.split("=")));
      return { id, title, x: Number(X), y: Number(Y), width: Number(WIDTH), height: Number(HEIGHT) };
    };
    return Promise.all(found.split("\n").filter(Boolean).map(describe));
  }

  /** As its close button does. */
  async close({ id }) {
    await this.xdotool("windowactivate", "--sync", id, "key", "super+F4");
  }

  screenshot(file, window = "root") {
    return output("import", ["-silent", "-window", window, file], { env: this.env });
  }

  async end() {
    await end(this.manager.pid, "SIGKILL");
    await end(this.server.pid);
    rmSync(dirname(this.framebuffer), { recursive: true });
  }
}
