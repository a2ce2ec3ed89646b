import type { Spend } from "@contracts";
import { amount } from "../kit/amounts";
import { totalCost } from "../kit/format";

export type Sum = Pick<Spend, "usd" | "estimated_usd" | "subscription_usd" | "tokens" | "time_ms" | "unpriced">;

export type Quantity = "usd" | "subscription" | "tokens" | "time";

export function sum(rows: Sum[]): Sum {
  const of = (key: keyof Sum) => rows.reduce((total, row) => total + row[key], 0);
  return {
    usd: of("usd"),
    estimated_usd: of("estimated_usd"),
    subscription_usd: of("subscription_usd"),
    tokens: of("tokens"),
    time_ms: of("time_ms"),
    unpriced: of("unpriced"),
  };
}

export const sizeOf = (quantity: Quantity, of: Sum) =>
  ({ usd: of.usd + of.estimated_usd, subscription: of.subscription_usd, tokens: of.tokens, time: of.time_ms })[
    quantity
  ];

export const measureOf = (quantity: Quantity) => (quantity === "subscription" ? "usd" : quantity);

/** Whether some of it was not measured. An agent with a price has reported its tokens. */
export const isPartial = (quantity: Quantity, of: Sum) =>
  of.unpriced > 0 && (quantity === "usd" || (quantity === "tokens" && of.tokens === 0));

export function figure(quantity: Quantity, of: Sum): string {
  if (quantity === "usd") return totalCost(of);
  return isPartial(quantity, of) ? "unknown" : amount(measureOf(quantity), sizeOf(quantity, of));
}

export type Series = { name: string; total: Sum; days: Sum[] };

/** The largest first. Beyond `most`, the smallest are taken together. */
export function seriesOf(days: string[], spend: Spend[], keyOf: (row: Spend) => string, by: Quantity, most: number) {
  const groups = new Map<string, Spend[]>();
  for (const row of spend) groups.set(keyOf(row), [...(groups.get(keyOf(row)) ?? []), row]);
  const ranked = [...groups].sort(([a, x], [b, y]) => sizeOf(by, sum(y)) - sizeOf(by, sum(x)) || a.localeCompare(b));
  const rest = ranked.length > most ? ranked.splice(most - 1) : [];
  if (rest.length > 0) ranked.push([`${rest.length} others`, rest.flatMap(([, rows]) => rows)]);
  return ranked.map(
    ([name, rows]): Series => ({
      name,
      total: sum(rows),
      days: days.map((day) => sum(rows.filter((row) => row.day === day))),
    }),
  );
}

const TIME_STEPS = [1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600].map((seconds) => seconds * 1000);

/** Round values from zero to the first that is no less than `most`. */
export function ticksOf(quantity: Quantity, most: number): number[] {
  const rough = Math.max(most / 4, { usd: 0.01, tokens: 1, time: 1000 }[measureOf(quantity)]);
  const unit = quantity === "time" ? 3_600_000 : 1;
  const power = 10 ** Math.floor(Math.log10(rough / unit)) * unit;
  const steps = quantity === "time" && rough <= unit ? TIME_STEPS : [1, 2, 5, 10].map((factor) => factor * power);
  const step = steps.find((each) => each >= rough) ?? rough;
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, at) => at * step);
}
