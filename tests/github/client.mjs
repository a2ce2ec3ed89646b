// The stand-in for GitHub, as a desktop test or a screenshot uses it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export class GitHub {
  /** Starts it, and signs the world's user in. Call it before anything starts the world's supervisor. */
  static async start(world) {
    const hub = Object.assign(new GitHub(), { world, folder: world.write("github", {}) });
    symlinkSync(join(import.meta.dirname, "ssh"), join(world.write("github/bin", {}), "ssh"));
    world.env.PATH = `${hub.folder}/bin:${world.env.PATH}`;
    world.env.GH_CONFIG_DIR = world.write("github/gh", {
      "config.yml": `version: 1\nhttp_unix_socket: ${hub.folder}/api.sock\n`,
      "hosts.yml": "github.com:\n  user: user\n  oauth_token: gho_user\n",
    });
    const options = { env: world.env, stdio: ["ignore", "pipe", "inherit"] };
    const server = spawn("node", [join(import.meta.dirname, "server.mjs"), hub.folder], options);
    world.helpers.push(server);
    await once(server.stdout, "data");
    return hub;
  }

  /** Makes acme/app the repository's `origin`, and pushes `main`, which is protected from then on. */
  async publish(repository) {
    await this.world.git(repository, "remote", "add", "origin", "git@github.com:acme/app.git");
    await this.world.git(repository, "push", "--set-upstream", "origin", "main");
  }

  /** A request such as `POST ~/issues`, where `~` is the repository. */
  async api(line, body = {}, login = "teammate") {
    const [method, path] = line.replace("~", "/repos/acme/app").split(" ");
    const sent = JSON.stringify(body);
    const headers = { host: "test", authorization: `token gho_${login}`, "content-length": Buffer.byteLength(sent) };
    const call = request({ socketPath: join(this.folder, "api.sock"), method, path, headers, agent: false }).end(sent);
    const [response] = await once(call, "response");
    const reply = await text(response);
    if (response.statusCode >= 400) throw new Error(`${line}: ${reply}`);
    return reply && JSON.parse(reply);
  }
}
