// The real emulator, with no screen.

import xterm from "@xterm/xterm";
import { expect, test, vi } from "vitest";
import { Feed } from "./feed";
import { History } from "./history";
import { onInput, pastable } from "./input";

const base64 = (text) => Buffer.from(text).toString("base64");
const screen = (text, attachment = 1) => ({ kind: "screen", attachment, cols: 20, rows: 3, data: base64(text) });
const data = (text) => ({ kind: "data", data: base64(text) });

function attached() {
  const emulator = new xterm.Terminal({ allowProposedApi: true });
  const [acknowledged, sent] = [{}, []];
  const attachAgain = vi.fn();
  const history = new History(emulator, attachAgain);
  const feed = new Feed({
    begin: (screen) => {
      emulator.resize(screen.cols, screen.rows);
      return history.playing(screen);
    },
    write: (text, done) => emulator.write(text, done),
    acknowledge: async (attachment, items) => {
      acknowledged[attachment] = (acknowledged[attachment] ?? 0) + items;
    },
  });
  onInput(emulator, (bytes) => sent.push(Buffer.from(bytes).toString()));
  const text = () => {
    const { active } = emulator.buffer;
    return Array.from({ length: active.length }, (_, at) => active.getLine(at).translateToString(true))
      .join("\n")
      .trim();
  };
  const drawn = (items) => vi.waitFor(() => expect(acknowledged).toEqual(items), { timeout: 4000 });
  return { emulator, feed, acknowledged, sent, text, drawn, history, attachAgain };
}

test("output is acknowledged once it is drawn, and characters survive any cut", async () => {
  const { feed, acknowledged, text, drawn } = attached();
  feed.push(screen("$ "));
  for (const byte of Buffer.from("界—é")) feed.push(data([byte]));
  expect(acknowledged).toEqual({});
  await drawn({ 1: 9 });
  expect(text()).toBe("$ 界—é");
});

test("a new screen replaces the old one, its modes and whatever was still waiting", async () => {
  const { emulator, feed, text, drawn } = attached();
  feed.push(screen("old\x1b[?1049h\x1b[?1000h\x1b[3"));
  await drawn({ 1: 1 });
  feed.push(data("y\r\n".repeat(50_000)));
  feed.push(data("never drawn"));
  feed.push(screen("one\r\ntwo\x1b[3", 2));
  feed.push(data("1m!"));
  await drawn({ 1: 3, 2: 2 });
  expect(text()).toBe("one\ntwo!");
  expect([emulator.cols, emulator.buffer.active.type, emulator.modes.mouseTrackingMode]).toEqual([
    20,
    "normal",
    "none",
  ]);
});

const numbered = (from, to) => Array.from({ length: to - from }, (_, at) => `line ${from + at}`).join("\r\n");

test("a long history is read only when it is asked for, and the view stays on its line", async () => {
  const { emulator, feed, text, drawn, history, attachAgain } = attached();
  feed.push(screen(numbered(0, 3000)));
  feed.push(data(`\r\n${numbered(3000, 4000)}`));
  await drawn({ 1: 2 });
  expect(text().split("\n")).toEqual(numbered(2797, 4000).split("\r\n"));
  const top = () => emulator.buffer.active.getLine(emulator.buffer.active.viewportY).translateToString(true);
  emulator.scrollLines(-7);
  expect([top(), attachAgain.mock.calls.length]).toEqual(["line 3990", 0]);

  history.recall();
  expect(attachAgain).toHaveBeenCalledOnce();
  feed.push(screen(numbered(0, 4000), 2));
  await drawn({ 1: 2, 2: 1 });
  expect(text().split("\n")).toEqual(numbered(0, 4000).split("\r\n"));
  expect(top()).toBe("line 3990");
});

test("the emulator answers no query, yet passes on what is typed", async () => {
  const { emulator, feed, sent, drawn } = attached();
  feed.push(screen("\x1b[c\x1b[>c\x1b[5n\x1b[6n\x1b[?6n\x1b[4$p\x1b[?25$p\x1bP$qm\x1b\\\x1b[?2004h"));
  await drawn({ 1: 1 });
  emulator.input("\x1b[1;2R");
  expect(sent).toEqual(["\x1b[1;2R"]);
  expect(emulator.modes.bracketedPasteMode).toBe(true);
});

test("pasted text cannot close its own brackets", () => {
  expect(pastable("a\tb\r\n\x1b[201~\x9b201~\x03界")).toBe("a\tb\r\n[201~201~界");
});
