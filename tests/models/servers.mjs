// Reeve's model server and llama.cpp's, on the files that tests/models/prepare made.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { ROOT, until } from "../desktop/harness/index.mjs";

export const CACHE = join(ROOT, "tests/models/cache");
export const THREADS = availableParallelism();

export function gguf(name) {
  const path = join(CACHE, "gguf", `${name}.gguf`);
  if (!existsSync(path)) throw new Error(`${path} is missing. Run tests/models/prepare.`);
  return path;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

class Server {
  static async start(world, program, args, env = {}) {
    const [server, port] = [new Server(), await freePort()];
    server.url = `http://127.0.0.1:${port}/v1`;
    server.child = spawn(program, args(port).map(String), { env: { ...world.env, ...env }, stdio: "ignore" });
    world.helpers.push(server.child);
    const answers = () => fetch(`${server.url}/health`).catch(() => undefined);
    await until(`${program} to listen`, async () => (await answers())?.ok);
    return server;
  }

  async #send(path, body) {
    const response = await fetch(new URL(path, this.url), { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response;
  }

  async post(path, body) {
    return (await this.#send(path, body)).json();
  }

  /** Greedy, unless the request says otherwise. */
  async chat(messages, request) {
    const { choices, usage } = await this.post("/v1/chat/completions", { messages, temperature: 0, ...request });
    return { ...choices[0], usage };
  }

  async stop() {
    this.child.kill("SIGKILL");
    await once(this.child, "exit");
  }
}

export function reeveServer(world, files, env) {
  const args = (port) => ["model", "serve", "--threads", THREADS, "--listen", `127.0.0.1:${port}`, ...files];
  return Server.start(world, join(world.bin, "reeve"), args, env);
}

export function llamaServer(world, file, more = []) {
  const args = (port) => ["-m", file, "--port", port, "-t", THREADS, "-c", 8192, "-np", 1, "--jinja", ...more];
  return Server.start(world, join(CACHE, "llama/bin/llama-server"), args);
}

export const user = (content) => ({ role: "user", content });
