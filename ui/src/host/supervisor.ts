import type { ApiError, Commands, Streams } from "@contracts";
import { Channel } from "@tauri-apps/api/core";
import { shell, toApiError } from "./invoke";

// Tauri may deliver two calls in either order, so each of these waits for the one before it.
const ORDERED: ReadonlySet<keyof Commands> = new Set(["terminal.input", "terminal.resize"]);
let lastOrdered: Promise<unknown> = Promise.resolve();

/** Sends one command to the supervisor, connecting to it or starting it if need be. */
export function call<Name extends keyof Commands>(
  command: Name,
  params: Commands[Name]["params"],
  options: { revision?: number } = {},
): Promise<Commands[Name]["reply"]> {
  const send = () => shell<Commands[Name]["reply"]>("call", { command, params, revision: options.revision });
  if (!ORDERED.has(command)) return send();
  const reply = lastOrdered.then(send, send);
  lastOrdered = reply;
  return reply;
}

/** Null follows the last batch. */
type Batch<Item> = Item[] | null;

/**
 * Follows a stream until it ends or the returned function is called; after that, neither handler is called again.
 * `onEnd` gets null if the stream finished, `unavailable` if the supervisor went away, and `unreachable` if the
 * link to its machine did.
 */
export function stream<Name extends keyof Streams>(
  command: Name,
  params: Streams[Name]["params"],
  onItem: (item: Streams[Name]["item"]) => void,
  onEnd: (error: ApiError | null) => void,
): () => void {
  let open = true;
  const channel = new Channel<Batch<Streams[Name]["item"]> | ApiError>();
  const close = () => {
    open = false;
    channel.onmessage = () => {};
  };
  const end = (error: ApiError | null) => {
    if (!open) return;
    close();
    onEnd(error);
  };
  // Asking for a stream that has just ended does nothing, so there is no failure to report.
  const tell = (what: "stream_next" | "stream_close") => void shell(what, { stream: channel.id }).catch(() => {});

  channel.onmessage = (message) => {
    if (!Array.isArray(message)) return end(message);
    try {
      for (const item of message) if (open) onItem(item);
    } finally {
      // The shell holds the next batch until this one is handled.
      if (open) tell("stream_next");
    }
  };
  const opened = shell("stream_open", { command, params, channel }).catch((thrown) => end(toApiError(thrown)));

  return () => {
    if (!open) return;
    close();
    void opened.then(() => tell("stream_close"));
  };
}
