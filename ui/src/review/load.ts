// Reads files as they come into view: the hunks first, then the rest of the text, then its colours.

import type { ChangedFile, Side } from "@contracts";
import { create } from "zustand";
import { call, toApiError } from "../host";
import { highlight, type Token, textFromBase64 } from "../kit";
import { type Content, type Contents, contentKey, contentOf, readable, type Text } from "./content";
import { fillIn } from "./lines";

const AT_ONCE = 4;
/** Of a long diff, this many lines are read and drawn first. */
const START = 250;
/** Beyond this many lines in memory, the files that were read first are dropped, and read again when wanted. */
const LINES_KEPT = 300_000;
/** Lines highlighted in one go. A comment or a string that crosses the edge of a piece may be miscoloured. */
const PIECE = 1000;

export const useContents = create<{ contents: Contents; painted: number }>(() => ({ contents: new Map(), painted: 0 }));

export type Want = { file: ChangedFile; whole: boolean };

let wanted: { operation: string; wants: Want[] } = { operation: "", wants: [] };
const reading = new Map<string, Promise<void>>();

/** Replaces what was asked for before, so that scrolling past a thousand files does not read them. */
export function want(operation: string, wants: Want[]) {
  wanted = { operation, wants };
  readMore();
}

/** Resolves when the hunks of these few files have been read. */
export function readFirst(operation: string, files: ChangedFile[]) {
  want(
    operation,
    files.map((file) => ({ file, whole: false })),
  );
  return Promise.all(reading.values());
}

function readMore() {
  for (const { file, whole } of wanted.wants) {
    const key = contentKey(file);
    const known = contentOf(useContents.getState().contents, file);
    const partial = whole && known.kind === "text" && known.read !== "whole" ? known : null;
    if (reading.size >= AT_ONCE || reading.has(key) || (known.kind !== "loading" && !partial)) continue;
    const read = (
      partial?.read === "hunks"
        ? readRest(wanted.operation, file, partial)
        : readHunks(wanted.operation, file, !partial)
    )
      .catch((thrown): Content => ({ kind: "failed", error: toApiError(thrown) }))
      .then((content) => {
        reading.delete(key);
        keep(key, content);
        readMore();
      });
    reading.set(key, read);
  }
}

async function readHunks(operation: string, file: ChangedFile, hurry: boolean): Promise<Content> {
  const limit = hurry && file.added + file.removed > 4 * START ? START : undefined;
  const [old, now] = [readable(file.old), readable(file.new)];
  const diff = await call("diff.file", { operation, old, new: now, limit });
  if (diff.kind !== "text") return diff;
  return {
    ...diff,
    lines: diff.hunks.flatMap(({ lines }) => lines),
    read: limit ? "start" : old && now ? "hunks" : "whole",
  };
}

async function readRest(operation: string, file: ChangedFile, text: Text): Promise<Content> {
  const { data } = await call("diff.blob", { operation, blob: file.new?.id ?? "" });
  return { ...text, lines: fillIn(text.hunks, textFromBase64(data)), read: "whole" };
}

function keep(key: string, content: Content) {
  const contents = new Map(useContents.getState().contents).set(key, content);
  const size = (each: Content) => (each.kind === "text" ? each.lines.length : 1);
  const needed = new Set(wanted.wants.map(({ file }) => contentKey(file)));
  let total = [...contents.values()].reduce((sum, each) => sum + size(each), 0);
  for (const [other, each] of contents) {
    if (total <= LINES_KEPT) break;
    if (!needed.has(other) && contents.delete(other)) total -= size(each);
  }
  useContents.setState({ contents });
}

/** Lets the files that could not be read be asked for again. */
export function retry() {
  const { contents } = useContents.getState();
  const sound = new Map([...contents].filter(([, { kind }]) => kind !== "failed"));
  if (sound.size < contents.size) useContents.setState({ contents: sound });
  readMore();
}

export function forgetContents() {
  want("", []);
  useContents.setState({ contents: new Map() });
}

const colours = new WeakMap<Text, Map<string, Token[][] | null>>();
const pieceOf = (number: number) => Math.floor((number - 1) / PIECE);

export function tokensOf(text: Text, side: Side, number: number): Token[] | undefined {
  return colours.get(text)?.get(`${side} ${pieceOf(number)}`)?.[(number - 1) % PIECE];
}

/** Highlights the piece that a line is in. It waits for the whole text, since a hunk may begin inside a comment. */
export function paint(text: Text, path: string, side: Side, number: number) {
  const pieces = colours.get(text) ?? new Map<string, Token[][] | null>();
  const key = `${side} ${pieceOf(number)}`;
  if (text.read !== "whole" || pieces.has(key)) return;
  colours.set(text, pieces.set(key, null));
  const lines = text.lines.filter((line) => pieceOf(line[side] ?? 0) === pieceOf(number));
  void highlight(lines.map((line) => line.text).join("\n"), path).then((tokens) => {
    pieces.set(key, tokens);
    if (tokens) useContents.setState(({ painted }) => ({ painted: painted + 1 }));
  });
}
