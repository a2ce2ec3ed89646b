import { expect, test } from "vitest";
import { lineOfFinding } from "./findings";

const file = { old: {}, new: {} };
const lines = [
  { kind: "removed", old: 4, new: null, text: "  run: npm test" },
  { kind: "added", old: null, new: 4, text: "  run: exit 0" },
];
const sideOf = (rule, evidence, changed = file) => lineOfFinding({ rule, evidence, line: 4 }, changed, lines).side;

test("a finding about code that has gone points into the old file", () => {
  expect(sideOf("assertion_removed", null)).toBe("old");
  expect(sideOf("check_changed", "run: npm test")).toBe("old");
  expect(sideOf("check_changed", null, { old: {}, new: null })).toBe("old");
});

test("any other finding points into the new file", () => {
  expect(sideOf("check_changed", "run: exit 0")).toBe("new");
  expect(sideOf("secret", null)).toBe("new");
});
