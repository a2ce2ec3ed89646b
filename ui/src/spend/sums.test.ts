import { expect, test } from "vitest";
import { figure, seriesOf, sum, ticksOf } from "./sums";

const row = (profile, day, more) => ({ ...sum([]), profile, day, ...more });

test("beyond the colours there are, the smallest spenders are taken together and nothing is left out", () => {
  const spend = [row("a", "1", { usd: 1 }), row("b", "1", { usd: 5 }), row("c", "2", { estimated_usd: 2 })];
  const series = seriesOf(["1", "2"], spend, ({ profile }) => profile, "usd", 2);
  expect(series.map(({ name, days }) => [name, ...days.map((day) => figure("usd", day))])).toEqual([
    ["b", "$5.00", "$0.00"],
    ["2 others", "$1.00", "~$2.00"],
  ]);
});

test("a subscription is no money spent, and an agent that reports nothing has not used zero", () => {
  expect(figure("usd", row("a", "1", { subscription_usd: 3 }))).toBe("$0.00");
  const mute = row("a", "1", { unpriced: 1, time_ms: 30_000 });
  expect(["usd", "tokens", "time"].map((quantity) => figure(quantity, mute))).toEqual(["unknown", "unknown", "30s"]);
});

test("the axis is round and reaches the tallest bar", () => {
  expect(ticksOf("usd", 17)).toEqual([0, 5, 10, 15, 20]);
  expect(ticksOf("usd", 0)).toEqual([0, 0.01]);
  expect(ticksOf("time", 40 * 60_000).map((ms) => ms / 60_000)).toEqual([0, 15, 30, 45]);
  expect(ticksOf("time", 30 * 3_600_000).map((ms) => ms / 3_600_000)).toEqual([0, 10, 20, 30]);
});
