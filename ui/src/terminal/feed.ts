// Plays a terminal's output into an emulator, a slice at a time, and acknowledges what has been drawn.

import type { TerminalOutput } from "@contracts";
import { fromBase64 } from "../kit/text";

/** `lines` counts its scrollback too. */
export type Screen = { attachment: number; cols: number; rows: number; lines: number };

export type Sink = {
  /** A screen is about to be played. The result is called once it has been. */
  begin: (screen: Screen) => () => void;
  write: (text: string, done: () => void) => void;
  acknowledge: (attachment: number, items: number) => Promise<unknown>;
};

/** The emulator cannot be interrupted within one write, and a key press waits behind it. */
const SLICE = 4096;
/** After a key press in one terminal, the others hold their output this long, so that its echo is drawn first. */
const COURTESY_MS = 60;
/** A flood's screens cost a whole repaint each, so while someone types elsewhere one is drawn only this often. */
const FLOOD_WHILE_TYPING_MS = 1000;

/** A full reset, which leaves the cursor as it was; then nothing is painted until `PAINT`. */
const RESET = "\x1bc\x1b[?25h\x1b[?2026h";
const PAINT = "\x1b[?2026l";

const slices = (text: string) =>
  Array.from({ length: Math.ceil(text.length / SLICE) }, (_, at) => text.slice(at * SLICE, (at + 1) * SLICE));

type Item = { attachment: number; screen?: Screen; slices: string[]; played?: () => void };

let typing: { feed: Feed; at: number } | undefined;

export class Feed {
  #queue: Item[] = [];
  /** The emulator's own decoder drops some characters, such as "—", when they arrive in two pieces. */
  #decoder = new TextDecoder();
  #attachment = 0;
  #busy = false;
  #screenAt = -Infinity;
  #stopped = false;
  #owed = new Map<number, number>();
  #acknowledging = false;

  constructor(private readonly sink: Sink) {}

  push(output: Exclude<TerminalOutput, { kind: "exit" }>) {
    if (output.kind === "screen") this.#decoder = new TextDecoder();
    const text = this.#decoder.decode(fromBase64(output.data), { stream: true });
    if (output.kind === "data") {
      this.#queue.push({ attachment: this.#attachment, slices: slices(text) });
    } else {
      // A screen is the whole state, so whatever has not been drawn yet need not be.
      for (const skipped of this.#queue.splice(0)) this.#drawn(skipped);
      this.#attachment = output.attachment;
      // After a line feed is a place that cannot be inside an escape sequence.
      const cut = text.lastIndexOf("\n") + 1;
      this.#queue.push({
        attachment: output.attachment,
        screen: { attachment: output.attachment, cols: output.cols, rows: output.rows, lines: text.split("\n").length },
        slices: [RESET, ...slices(text.slice(0, cut)), PAINT, ...slices(text.slice(cut))],
      });
    }
    if (!this.#busy) this.#play();
  }

  typed() {
    typing = { feed: this, at: performance.now() };
  }

  stop() {
    this.#stopped = true;
    if (typing?.feed === this) typing = undefined;
  }

  #play = (waited = false) => {
    const item = this.#queue[0];
    this.#busy = !!item;
    if (!item || this.#stopped) return;
    const now = performance.now();
    const sinceKey = typing && typing.feed !== this ? now - typing.at : Infinity;
    if (item.screen && Math.max(sinceKey, now - this.#screenAt) < FLOOD_WHILE_TYPING_MS) {
      return void setTimeout(this.#play, COURTESY_MS);
    }
    if (sinceKey < COURTESY_MS && !waited) return void setTimeout(this.#play, COURTESY_MS - sinceKey, true);
    if (item.screen) {
      this.#screenAt = now;
      item.played = this.sink.begin(item.screen);
    }
    item.screen = undefined;
    this.sink.write(item.slices.shift() ?? "", () => {
      if (item.slices.length === 0 && this.#queue[0] === item && !this.#stopped) {
        this.#drawn(this.#queue.shift() ?? item);
        item.played?.();
      }
      this.#play();
    });
  };

  #drawn({ attachment }: Item) {
    this.#owed.set(attachment, (this.#owed.get(attachment) ?? 0) + 1);
    if (!this.#acknowledging) void this.#acknowledge();
  }

  /** One request at a time, each for all that was drawn meanwhile. */
  async #acknowledge() {
    this.#acknowledging = true;
    for (const [attachment, items] of this.#owed) {
      this.#owed.delete(attachment);
      // If it fails, the stream has ended too, and that is where it is dealt with.
      if (!this.#stopped) await this.sink.acknowledge(attachment, items).catch(() => {});
    }
    this.#acknowledging = false;
  }
}
