import { structuredPatch } from "diff";
import { describe, expect, test } from "vitest";
import { contentKey, factsOf } from "./content";
import { fillIn } from "./lines";
import { findRow, layOut, lineOf, spotOf } from "./rows";

const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}`);
const joined = (lines) => lines.map((line) => `${line}\n`).join("");

function hunksOf(before, after) {
  return structuredPatch("a", "b", joined(before), joined(after), "", "", { context: 3 }).hunks.map((hunk) => {
    let [old, next] = [hunk.oldStart, hunk.newStart];
    const lines = hunk.lines.map((line) => ({
      kind: { " ": "context", "+": "added", "-": "removed" }[line[0]],
      old: line[0] === "+" ? null : old++,
      new: line[0] === "-" ? null : next++,
      text: line.slice(1),
      no_newline: false,
    }));
    return { header: "@@ -1 +1 @@ fn heading()", lines };
  });
}

const blob = (id, mode = "100644") => ({ id, mode });
const FILE = {
  path: "a.txt",
  old_path: null,
  status: "modified",
  old: blob("1"),
  new: blob("2"),
  added: 1,
  removed: 1,
};

function laidOut(before, after, { complete = true, ...sources } = {}) {
  const hunks = hunksOf(before, after);
  const lines = complete ? fillIn(hunks, joined(after)) : hunks.flatMap((hunk) => hunk.lines);
  return layOut({
    files: [FILE],
    contents: new Map([[contentKey(FILE), { kind: "text", hunks, lines, read: complete ? "whole" : "hunks" }]]),
    mode: "unified",
    isFolded: () => false,
    revealed: new Map(),
    findings: [],
    comments: [],
    ...sources,
  });
}

const gaps = ({ rows }) => rows.filter(({ kind }) => kind === "gap").map(({ from, to }) => [from, to]);
const above = ({ rows }, kind) => rows[rows.findIndex((row) => row.kind === kind) - 1];

const BEFORE = numbered(100);
const AFTER = BEFORE.with(49, "changed");

test("both sides of any edit can be read back from the rows, in both layouts", () => {
  let seed = 7;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  for (let round = 0; round < 200; round++) {
    const before = numbered(1 + random(60));
    const after = [...before];
    for (let edit = random(5); edit >= 0; edit--) {
      after.splice(random(after.length + 1), random(4), ...numbered(random(4)).map((line) => `${line} of ${edit}`));
    }
    for (const mode of ["unified", "split"]) {
      const { rows } = laidOut(before, after, { mode, revealed: new Map([[FILE.path, [[1, 1000]]]]) });
      const side = (name, other) =>
        rows
          .filter((row) => row.kind === "line" && row[name] && (row.show !== other || row.old === row.new))
          .map((row) => [row[name][name], row[name].text]);
      expect(side("old", "new")).toEqual(before.map((text, at) => [at + 1, text]));
      expect(side("new", "old")).toEqual(after.map((text, at) => [at + 1, text]));
      expect(new Set(rows.map(({ key }) => key)).size).toBe(rows.length);
    }
  }
});

test("unchanged lines fold into gaps that open a part at a time", () => {
  expect(gaps(laidOut(BEFORE, AFTER, { complete: false }))).toEqual([
    [1, 46],
    [54, null],
  ]);
  expect(gaps(laidOut(BEFORE, AFTER))).toEqual([
    [1, 46],
    [54, 100],
  ]);
  expect(
    gaps(
      laidOut(BEFORE, AFTER, {
        revealed: new Map([
          [
            FILE.path,
            [
              [27, 46],
              [54, 100],
            ],
          ],
        ]),
      }),
    ),
  ).toEqual([[1, 26]]);
});

describe("a comment", () => {
  const comment = { id: "c", path: FILE.path, side: "new", line: 50, quote: "changed", text: "Why?" };
  const noteIn = ({ rows }) => rows.find(({ kind }) => kind === "comment");

  test("follows its line when lines are added above it", () => {
    const layout = laidOut(BEFORE, ["one", "two", ...AFTER], { comments: [comment] });
    expect(lineOf(above(layout, "comment")).text).toBe("changed");
    expect(noteIn(layout).line).toBe(52);
  });

  test("takes the nearest of several lines that read the same", () => {
    const layout = laidOut(BEFORE, ["changed", ...AFTER.with(90, "changed")], { comments: [comment] });
    expect(noteIn(layout).line).toBe(51);
  });

  test("stays with its file, marked, when its line has gone", () => {
    const layout = laidOut(BEFORE, BEFORE.with(49, "other"), { comments: [comment] });
    expect(above(layout, "comment").kind).toBe("file");
    expect(noteIn(layout).line).toBeNull();
  });

  test.each(["unified", "split"])("on a removed line shows once, under that line (%s)", (mode) => {
    const layout = laidOut(BEFORE, AFTER, { mode, comments: [{ ...comment, side: "old", quote: "line 50" }] });
    expect(layout.rows.filter(({ kind }) => kind === "comment")).toHaveLength(1);
    expect(above(layout, "comment").old.text).toBe("line 50");
  });
});

test("a finding outside every hunk opens the lines around it", () => {
  const layout = laidOut(BEFORE, AFTER, { findings: [{ rule: "r", path: FILE.path, line: 10, message: "m" }] });
  expect(above(layout, "finding")).toMatchObject({ flagged: true, new: { text: "line 10" } });
  expect(gaps(layout)).toEqual([
    [1, 7],
    [13, 46],
    [54, 100],
  ]);
});

describe("a place in the diff", () => {
  const first = laidOut(BEFORE, AFTER);
  const spots = first.rows.filter(({ kind }) => kind === "line").map(spotOf);

  test.each(["unified", "split"])("is found again after an update (%s)", (mode) => {
    const updated = laidOut(BEFORE, ["one", "two", ...AFTER], { mode });
    for (const spot of spots) expect(updated.rows[findRow(updated, spot).index][spot.at.side].text).toBe(spot.at.quote);
  });

  test("falls back to its file's header while the file is folded", () => {
    expect(findRow(laidOut(BEFORE, AFTER, { isFolded: () => true }), spots[0])).toEqual({ index: 0, exact: false });
  });
});

test("renames, modes, links and submodules are put into words", () => {
  expect(factsOf(FILE)).toEqual([]);
  expect(factsOf({ ...FILE, old_path: "b.txt", new: blob("1", "100755") })).toEqual([
    "Renamed from b.txt, with the same content",
    "Was a plain file, is now an executable",
  ]);
  expect(factsOf({ ...FILE, old: null, new: blob("2", "120000") })).toEqual(["Added as a symbolic link"]);
  expect(factsOf({ ...FILE, old: blob("aa", "160000"), new: blob("bb", "160000") })).toEqual([
    "Submodule commit aa → bb",
  ]);
});
