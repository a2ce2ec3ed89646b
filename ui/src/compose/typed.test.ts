import { expect, test } from "vitest";
import { typedSince } from "./typed";

test.each([
  ["Fix it", ""],
  ["Fix itNext", "Next"],
  ["NextFix it", "Next"],
  ["FixNext it", "Next"],
  ["Fix that", "Fix that"],
  ["Fix", "Fix"],
])("of %j, sending 'Fix it' leaves %j", (text, left) => expect(typedSince("Fix it", text)).toBe(left));
