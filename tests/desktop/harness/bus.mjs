// A private session bus with a tray and a notification service on it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { until } from "./wait.mjs";

export async function startBus(world) {
  const address = `unix:path=${world.env.XDG_RUNTIME_DIR}/bus`;
  // With no service folders, the bus starts none of the machine's own programs.
  const rules = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  const config = `<busconfig><listen>${address}</listen><policy context="default">${rules}</policy></busconfig>`;
  const file = join(world.write("bus", { "bus.xml": config }), "bus.xml");
  const daemon = spawn("dbus-daemon", [`--config-file=${file}`, "--print-address"]);
  world.helpers.push(daemon);
  await once(daemon.stdout, "data");
  world.env.DBUS_SESSION_BUS_ADDRESS = address;

  const script = fileURLToPath(new URL("desktop.py", import.meta.url));
  const desktop = spawn("/usr/bin/python3", [script], { env: world.env, stdio: ["pipe", "pipe", "inherit"] });
  world.helpers.push(desktop);
  const facts = [];
  createInterface({ input: desktop.stdout }).on("line", (line) => facts.push(JSON.parse(line)));
  const tell = (line) => desktop.stdin.write(`${line}\n`);
  await until("the desktop's services", () => facts.length > 0);

  /** Waits for the tray's menu to begin with this line, and returns its entries. */
  const menu = (first) =>
    until(`the tray to say ${first}`, async () => {
      const asked = facts.length;
      tell("menu");
      const { menu: entries } = await until("the menu", () => facts.slice(asked).find((fact) => fact.menu));
      if (entries[0]?.label !== first) throw new Error(`It has ${JSON.stringify(entries)}.`);
      return entries;
    });
  return { facts, tell, menu };
}
