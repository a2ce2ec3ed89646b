import { expect, test } from "vitest";
import { exactAmount, hasUnread, parseAmount } from "./amounts";

test.each([
  ["usd", " $1,200.50 ", 1200.5],
  ["usd", ".5", 0.5],
  ["tokens", "1.5M", 1_500_000],
  ["tokens", "200 K", 200_000],
  ["time", "10m", 600_000],
  ["time", "1h 30 Min", 5_400_000],
  ["memory", "4 gib", 2 ** 32],
  ["processes", "None", null],
  ["usd", "", null],
])("%s reads %j", (measure, text, value) => {
  expect(parseAmount(measure, text)).toBe(value);
});

test.each([
  ["usd", "1,5"],
  ["usd", "0,500"],
  ["usd", "-5"],
  ["usd", "$"],
  ["usd", "5 5"],
  ["usd", "1e9"],
  ["time", "10"],
  ["memory", "512"],
  ["tokens", "9".repeat(30)],
])("%s does not guess at %j, nor take it for no limit", (measure, text) => {
  expect(hasUnread({ budget: { limit: parseAmount(measure, text) } })).toBe(true);
});

test("a field shows an amount that reads back the same", () => {
  for (const measure of ["usd", "tokens", "time", "memory", "processes"]) {
    for (const value of [0, 1, 999, 1500, 90_000, 2 ** 30, 86_400_000, ...(measure === "usd" ? [0.075, 2.5] : [])]) {
      expect(parseAmount(measure, exactAmount(measure, value))).toBe(value);
    }
  }
});
