// Another machine, `box`: an installation of its own behind the real sshd of tests/ssh/serve.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { output } from "./processes.mjs";
import { until } from "./wait.mjs";
import { ROOT, World } from "./world.mjs";

/** The `reeve` on the box. The `sed` script in the file `disguise` edits the supervisor's greeting. */
const reeve = ({ bin, scratch }) => `#!/bin/sh
${bin}/reeve "$@" | { read -r greeting && printf '%s\\n' "$greeting" | sed -f ${scratch}/disguise; exec cat; }
`;

/** Gives a world with `drop`, `mend` and `disguise`, which ends with the given one. Its app can then reach `box`. */
export async function startBox(world) {
  const box = await World.create({ headless: true });
  world.others.push(box);
  box.write(".", { disguise: "", "bin/reeve": reeve(box) });
  const folder = join(box.scratch, "ssh");
  const env = { ...box.env, PATH: `${box.scratch}/bin:${world.env.PATH}` };
  box.env.PATH = world.env.PATH;
  const server = spawn(join(ROOT, "tests/ssh/serve"), [folder], { env, stdio: ["ignore", "pipe", "inherit"] });
  box.helpers.push(server);
  let printed = "";
  server.stdout.on("data", (text) => {
    printed += text;
  });
  await until("sshd", () => printed.includes("ready"));
  world.env.PATH = `${folder}/bin:${world.env.PATH}`;

  box.drop = () => output(join(folder, "drop"));
  box.mend = () => output(join(folder, "mend"));
  /** New links take the running supervisor for Reeve 0.0.1 with this protocol; not its successor. Gives its pid. */
  box.disguise = async (protocol) => {
    const { pid } = await box.call("status");
    const edits = `s/"version":"[^"]*"/"version":"0.0.1"/; s/"protocol":[0-9]*/"protocol":${protocol}/`;
    box.write(".", { disguise: `/"pid":${pid}[,}]/ { ${edits} }\n` });
    return pid;
  };
  return box;
}
