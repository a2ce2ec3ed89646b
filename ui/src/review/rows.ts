// The whole review as one flat list of rows, so that one virtual list can draw it.

import type { ChangedFile, Comment, Finding } from "@contracts";
import { type Content, type Contents, contentOf, factsOf, type Text } from "./content";
import { type Line, type LineRef, locate, nearest, readsAs, refOf, refOfFinding } from "./lines";

export type Mode = "unified" | "split";

/** A file, or a line in it. */
export type Spot = { path: string; at?: LineRef };

/** The first and the last of some lines, by their new numbers. */
export type Stretch = [from: number, to: number];

type Shape =
  | { kind: "file"; folded: boolean }
  | { kind: "facts"; facts: string[] }
  | { kind: "body"; content: Content }
  /** `to` is null while the file's length is unknown. */
  | { kind: "gap"; from: number; to: number | null; above: boolean; below: boolean; heading: string }
  /** The side that is not shown is what the words are compared with. */
  | { kind: "line"; text: Text; old?: Line; new?: Line; show: "old" | "new" | "both"; flagged: boolean }
  | { kind: "finding"; finding: Finding }
  /** `line` is null when the file no longer has the line. */
  | { kind: "comment"; comment: Comment; line: number | null };

/** J and K move between the rows that are a `stop`. */
export type Row = Shape & { key: string; file: ChangedFile; stop?: boolean };
export type RowOf<Kind extends Row["kind"]> = Extract<Row, { kind: Kind }>;

export type Layout = { rows: Row[]; files: Map<string, { start: number; end: number }> };

export type Sources = {
  files: ChangedFile[];
  contents: Contents;
  mode: Mode;
  isFolded: (file: ChangedFile) => boolean;
  revealed: ReadonlyMap<string, Stretch[]>;
  findings: Finding[];
  comments: Comment[];
};

const AROUND_A_NOTE = 2;

export function byPath<T extends { path: string | null }>(items: T[]): Map<string | null, T[]> {
  const groups = new Map<string | null, T[]>();
  for (const item of items) groups.get(item.path)?.push(item) ?? groups.set(item.path, [item]);
  return groups;
}

/** What one file's rows are made from. */
type Inputs = {
  folded: boolean;
  content: Content;
  mode: Mode;
  revealed: Stretch[] | undefined;
  findings: Finding[] | undefined;
  comments: Comment[] | undefined;
};

/** Each file that is read changes the layout. The others keep their rows, and so are not drawn again. */
const laidOut = new WeakMap<ChangedFile, { inputs: Inputs; rows: Row[] }>();

const alike = (a: Inputs, b: Inputs) =>
  a.folded === b.folded &&
  a.content === b.content &&
  a.mode === b.mode &&
  a.revealed === b.revealed &&
  a.findings === b.findings &&
  a.comments === b.comments;

export function layOut({ files, contents, mode, isFolded, revealed, ...notes }: Sources): Layout {
  const layout: Layout = { rows: [], files: new Map() };
  const { rows } = layout;
  const findings = byPath(notes.findings);
  const comments = byPath(notes.comments);
  for (const file of files) {
    const { path } = file;
    const inputs = {
      folded: isFolded(file),
      content: contentOf(contents, file),
      mode,
      revealed: revealed.get(path),
      findings: findings.get(path),
      comments: comments.get(path),
    };
    let known = laidOut.get(file);
    if (!known || !alike(known.inputs, inputs)) {
      known = { inputs, rows: rowsOf(file, inputs) };
      laidOut.set(file, known);
    }
    const start = rows.length;
    for (const row of known.rows) rows.push(row);
    layout.files.set(path, { start, end: rows.length });
  }
  return layout;
}

function rowsOf(file: ChangedFile, { folded, content, mode, revealed, findings, comments }: Inputs): Row[] {
  const text = content.kind === "text" && content.lines.length > 0 ? content : null;
  const rows: Row[] = [{ kind: "file", key: file.path, file, folded, stop: !folded && !text }];
  if (folded) return rows;
  const facts = factsOf(file);
  if (facts.length > 0) rows.push({ kind: "facts", key: `${file.path}\0facts`, file, facts });
  const notes = findings || comments ? pinNotes(file, text, findings ?? [], comments ?? []) : NO_NOTES;
  for (const note of notes.get(undefined) ?? []) rows.push(note);
  if (text) pushLines(rows, file, text, notes, revealed ?? [], mode);
  else if (content.kind !== "same") rows.push({ kind: "body", key: `${file.path}\0${content.kind}`, file, content });
  return rows;
}

/** The rows that go under each line. Those without a line go under the file's name. */
type Notes = Map<Line | undefined, Row[]>;

const NO_NOTES: Notes = new Map();

function pinNotes(file: ChangedFile, text: Text | null, findings: Finding[], comments: Comment[]): Notes {
  const notes: Notes = new Map();
  const pin = (line: Line | undefined, row: Row) => notes.set(line, [...(notes.get(line) ?? []), row]);
  const lines = text?.lines ?? [];
  findings.forEach((finding, at) => {
    const ref = refOfFinding(finding);
    const line = ref && locate(lines, ref);
    pin(line, { kind: "finding", key: `${file.path}\0finding ${at}`, file, finding });
  });
  for (const comment of comments) {
    const line = locate(lines, comment);
    const gone = !line && text?.read === "whole";
    const number = gone ? null : (line?.[comment.side] ?? comment.line);
    pin(line, { kind: "comment", key: `\0${comment.id}`, file, comment, line: number });
  }
  return notes;
}

function pushLines(rows: Row[], file: ChangedFile, text: Text, notes: Notes, revealed: Stretch[], mode: Mode) {
  const open = [...revealed];
  for (const line of notes.keys()) {
    if (line?.filler && line.new) open.push([line.new - AROUND_A_NOTE, line.new + AROUND_A_NOTE]);
  }
  const lines = text.lines.filter(
    ({ filler, new: number }) => !filler || open.some(([from, to]) => from <= (number ?? 0) && (number ?? 0) <= to),
  );
  const headings = new Map(text.hunks.map(({ lines, header }) => [lines[0], header.replace(/^@@.*?@@/, "").trim()]));
  // A file with only one side has nothing to put in the other column.
  const split = mode === "split" && !!file.old && !!file.new;
  let last = 0;

  const pushGap = (to: number | null, next?: Line) => {
    const heading = headings.get(next) ?? "";
    const key = `${file.path}\0gap ${last}`;
    rows.push({ kind: "gap", key, file, from: last + 1, to, above: last > 0, below: !!next, heading });
  };
  const pushLine = (old: Line | undefined, now: Line | undefined, show: "old" | "new" | "both", stop: boolean) => {
    const under: Row[] = [];
    if (old && old !== now && show !== "new") under.push(...(notes.get(old) ?? []));
    if (now && show !== "old") under.push(...(notes.get(now) ?? []));
    const flagged = under.some(({ kind }) => kind === "finding");
    const key = `${file.path}\0${show} ${old?.old} ${now?.new}`;
    rows.push({ kind: "line", key, file, text, old, new: now, show, flagged, stop }, ...under);
  };

  let at = 0;
  const take = (kind: Line["kind"]) => {
    const start = at;
    while (lines[at]?.kind === kind) at++;
    return lines.slice(start, at);
  };
  while (at < lines.length) {
    for (const line of take("context")) {
      const number = line.new ?? last + 1;
      if (number > last + 1) pushGap(number - 1, line);
      pushLine(line, line, split ? "both" : "new", false);
      last = number;
    }
    const removed = take("removed");
    const added = take("added");
    if (split) {
      for (let i = 0; i < Math.max(removed.length, added.length); i++) pushLine(removed[i], added[i], "both", i === 0);
    } else {
      for (const [i, line] of removed.entries()) pushLine(line, added[i], "old", i === 0);
      for (const [i, line] of added.entries()) pushLine(removed[i], line, "new", i === 0 && removed.length === 0);
    }
    last = added.at(-1)?.new ?? last;
  }
  const end = text.lines.at(-1);
  if (text.read === "whole" && end !== lines.at(-1)) pushGap(end?.new ?? null);
  // A hunk ends with fewer than three unchanged lines only at the end of the file.
  if (text.read === "hunks" && lines.slice(-3).every(({ kind }) => kind === "context")) pushGap(null);
}

/** The line that a row stands for: of two, the new one. */
export const lineOf = (row: RowOf<"line">) => (row.show === "old" ? row.old : (row.new ?? row.old));

export function spotOf(row: Row): Spot {
  const line = row.kind === "line" && lineOf(row);
  return line ? { path: row.file.path, at: refOf(line) } : { path: row.file.path };
}

/**
 * The row of a spot, or the nearest that there is. `exact` is false when a line had to make do with its file's
 * header, or the file has gone and the one after it in the alphabet stands in.
 */
export function findRow({ rows, files }: Layout, { path, at }: Spot): { index: number; exact: boolean } {
  const file = files.get(path);
  if (!file) return { index: [...files].find(([other]) => other > path)?.[1].start ?? 0, exact: false };
  if (!at) return { index: file.start, exact: true };
  const lines = rows
    .slice(file.start, file.end)
    .map((row) =>
      row.kind === "line" && (row.show !== (at.side === "old" ? "new" : "old") || row.old === row.new)
        ? row[at.side]
        : undefined,
    );
  const quoted = nearest(lines, at.line, (line) =>
    line && at.quote !== undefined && readsAs(line, at.quote) ? line[at.side] : null,
  );
  const found = quoted >= 0 ? quoted : nearest(lines, at.line, (line) => line?.[at.side]);
  return { index: file.start + Math.max(0, found), exact: found >= 0 };
}
