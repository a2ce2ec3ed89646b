import { afterEach, expect, test, vi } from "vitest";
import { call, stream } from "../host";
import { append, rowsOf } from "./fold";
import { createReader, MOST_BYTES, TAIL_BYTES } from "./reader";
import { sectionsOf } from "./sections";

vi.mock("../host", () => ({ call: vi.fn(), stream: vi.fn(), toApiError: (error) => error }));
afterEach(() => vi.useRealTimers());

const says = (id, text, from = "agent") => ({ at: 0, kind: "message", id, from, text, attachments: [] });
const tool = (id, kind, status) => ({ at: 0, kind: "tool", id, tool: kind, status, edits: [] });
const prints = (text) => ({ at: 0, kind: "output", id: "o", text });

/** The rows of entries that arrive one at a time, each taking this much of the file. */
const rows = (entries, size = 100) =>
  rowsOf(
    entries.reduce(
      (chunks, entry, at) => append(chunks, { entries: [entry], start: at * size, end: (at + 1) * size }),
      [],
    ),
  );

test.each([100, 100_000])(
  "streamed text joins up and a tool call is replaced in place (entries of %i bytes)",
  (size) => {
    const folded = rows(
      [
        says("m", "Hel"),
        tool("t", "command", "running"),
        says("m", "lo"),
        says("p", "Hi", "person"),
        tool("t", "command", "done"),
      ],
      size,
    );
    expect(folded.map(({ item }) => item.text ?? item.status)).toEqual(["Hello", "done", "Hi"]);
    expect(folded.map(({ continues }) => continues)).toEqual([false, true, false]);
  },
);

test("routine reads fold into one row, and a failure is never folded away", () => {
  const folded = rows([
    tool("a", "read", "done"),
    tool("b", "read", "done"),
    tool("c", "read", "failed"),
    tool("d", "edit", "done"),
  ]);
  expect(folded.map(({ item, more }) => [item, ...more].map(({ id }) => id).join(""))).toEqual(["ab", "c", "d"]);
});

test("long output becomes many rows of whole lines, with nothing lost", () => {
  const text = Array.from({ length: 2000 }, (_, at) => `line ${at}\n`).join("");
  const texts = rows(text.match(/.{1,333}/gs).map(prints)).map(({ item }) => item.text);
  expect(texts.join("")).toBe(text);
  expect(texts.length).toBeGreaterThan(10);
  expect(texts.every((each) => each.endsWith("\n"))).toBe(true);
});

test("long Markdown is cut between blocks, at places that stay as it grows", () => {
  const text = Array.from({ length: 200 }, (_, at) => `Paragraph ${at}.\n\n\`\`\`js\none\n\ntwo\n\`\`\`\n\n`).join("");
  const sections = sectionsOf(text);
  expect(sections.join("")).toBe(text);
  expect(sections.length).toBeGreaterThan(2);
  expect(sections.every((section) => section.split("```").length % 2 === 1)).toBe(true);
  expect(sectionsOf(`${text}More.`).slice(0, -1)).toEqual(sections.slice(0, -1));
});

test("a huge code block stays code in every section", () => {
  const sections = sectionsOf(`\`\`\`js\n${"let a;\n".repeat(5000)}\`\`\`\n`);
  expect(sections.length).toBeGreaterThan(3);
  expect(sections.every((section) => section.startsWith("```js\n"))).toBe(true);
});

const ENTRY_BYTES = 1024;

/** A reader on a transcript whose entries are numbered from 0. */
async function reading() {
  vi.useFakeTimers();
  let length = 0;
  let follower = null;
  const page = (from, to) => ({
    entries: Array.from({ length: to - from }, (_, at) => says(`${from + at}`, "")),
    start: from * ENTRY_BYTES,
    end: to * ENTRY_BYTES,
  });
  call.mockImplementation(async (_, { before = length * ENTRY_BYTES }) =>
    page(Math.max(0, before / ENTRY_BYTES - 256), before / ENTRY_BYTES),
  );
  stream.mockImplementation((_, { from }, onItem) => {
    const mine = { next: from / ENTRY_BYTES, onItem };
    follower = mine;
    return () => {
      if (follower === mine) follower = null;
    };
  });
  const reader = createReader("run");
  const write = async (count) => {
    length += count;
    while (follower && follower.next < length) follower.onItem(page(follower.next, ++follower.next));
    await vi.runAllTimersAsync();
  };
  const close = reader.open();
  await write(0);
  const shown = () => {
    const ids = reader.store.getState().rows.map(({ item }) => Number(item.id));
    expect(ids).toEqual(ids.map((_, at) => ids[0] + at));
    return { first: ids[0], last: ids.at(-1), bytes: ids.length * ENTRY_BYTES };
  };
  return { reader, write, shown, close };
}

test("following a long run holds only its end, and all of it can be paged back to", async () => {
  const { reader, write, shown } = await reading();
  await write(6000);
  expect(shown().last).toBe(5999);
  expect(shown().bytes).toBeLessThanOrEqual(TAIL_BYTES);
  while (reader.store.getState().earlier) {
    await reader.readEarlier();
    expect(shown().bytes).toBeLessThanOrEqual(MOST_BYTES);
  }
  expect(shown().first).toBe(0);
  await reader.readLatest();
  expect(shown().last).toBe(5999);
});

test("what a person has scrolled up to read stays, however much more is written", async () => {
  const { reader, write, shown } = await reading();
  await write(100);
  reader.pin(false);
  await write(2900);
  expect(shown().first).toBe(0);
  expect(shown().bytes).toBeLessThanOrEqual(MOST_BYTES + ENTRY_BYTES);
  expect(reader.store.getState().later).toBe(true);
  reader.readLater();
  await write(0);
  expect(shown().last).toBe(2999);
});

test("after a reconnection the transcript goes on with no gap and nothing twice", async () => {
  const { reader, write, shown, close } = await reading();
  await write(10);
  close();
  await write(10);
  reader.open();
  await write(1);
  expect(shown()).toMatchObject({ first: 0, last: 20 });
});
