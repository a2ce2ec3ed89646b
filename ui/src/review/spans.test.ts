import { expect, test } from "vitest";
import { changedWords, spansOf } from "./spans";

function marked(before, after) {
  const ranges = changedWords(before, after);
  return [ranges.old.map((range) => before.slice(...range)), ranges.new.map((range) => after.slice(...range))];
}

test("only the words that changed are marked", () => {
  expect(marked('it("keeps a hold")', 'it.skip("keeps a hold")')).toEqual([[], [".skip"]]);
  expect(marked("const label = '报告 🙂';", "const label = '报告 🙃';")).toEqual([["🙂"], ["🙃"]]);
  expect(marked("return the old value, always", "return a new value, always")).toEqual([["the old"], ["a new"]]);
});

test("a rewritten or enormous line gets no marks", () => {
  expect(marked("let total = 0;", "throw new Error(message)")).toEqual([[], []]);
  expect(marked("a ".repeat(5000), "a b".repeat(5000))).toEqual([[], []]);
});

test("colours and marks cut a line without changing its text", () => {
  const tokens = [
    { text: "let", kind: "keyword" },
    { text: " other text that is longer", kind: undefined },
  ];
  expect(spansOf("let a = 1", tokens, [[2, 5]]).map(({ text, kind, changed }) => [text, kind, changed])).toEqual([
    ["le", "keyword", false],
    ["t", "keyword", true],
    [" a", undefined, true],
    [" = 1", undefined, false],
  ]);
});
