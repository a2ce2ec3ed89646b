// A client of the supervisor's socket, to set scenes and to check what the screen says against.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

const AUTHORITY = ["read", "control", "decide", "terminal", "admin"];

export class Connection {
  #waiting = new Map();
  #lastId = 0;
  closed = false;

  static async open(home) {
    const connection = new Connection();
    await connection.#open(home);
    return connection;
  }

  async #open(home) {
    this.socket = connect(join(home, "supervisor.sock"));
    await once(this.socket, "connect");
    this.socket.on("error", () => {}).on("close", () => this.#lose());
    const lines = createInterface({ input: this.socket }).on("error", () => {});
    lines.on("line", (line) => this.#receive(JSON.parse(line)));
    const hello = { protocol: 1, client: "test", authority: AUTHORITY, terminal: null, env: null };
    this.pid = (await this.#send(undefined, hello)).pid;
  }

  /** Resolves with the result. A stream's items go to `onItem`. */
  call(command, params = {}, onItem = undefined) {
    const id = ++this.#lastId;
    return this.#send(id, { v: 1, id, command, params, key: randomUUID() }, onItem);
  }

  #send(id, frame, onItem) {
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject, onItem });
      if (this.closed) this.#lose();
      else this.socket.write(`${JSON.stringify(frame)}\n`);
    });
  }

  #receive({ id, item, result, welcome, error }) {
    const { resolve, reject, onItem } = this.#waiting.get(id);
    if (item !== undefined) return onItem(item);
    this.#waiting.delete(id);
    return error ? reject(Object.assign(new Error(), error)) : resolve(welcome ?? result);
  }

  #lose() {
    this.closed = true;
    for (const { reject } of this.#waiting.values()) reject(new Error("The supervisor has gone."));
    this.#waiting.clear();
  }
}
