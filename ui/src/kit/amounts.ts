// Amounts as people type and read them, in the spellings that the settings file takes.

import type { Measure } from "@contracts";
import { bytes, cost, count, duration } from "./format";

type Unit = readonly [name: string, size: number, ...aliases: string[]];

const MINUTE = 60_000;

/** The largest first. The one that a bare number means has the alias "". */
const UNITS: Record<Measure, readonly Unit[]> = {
  usd: [["", 1, "usd"]],
  tokens: [
    ["M", 1e6],
    ["k", 1e3],
    ["", 1, "tokens"],
  ],
  time: [
    ["d", 1440 * MINUTE, "day", "days"],
    ["h", 60 * MINUTE, "hr", "hour", "hours"],
    ["min", MINUTE, "m", "mins", "minute", "minutes"],
    ["s", 1000, "sec", "secs", "second", "seconds"],
    ["ms", 1],
  ],
  memory: [
    ["GiB", 2 ** 30],
    ["GB", 1e9, "g"],
    ["MiB", 2 ** 20],
    ["MB", 1e6, "m"],
    ["KiB", 2 ** 10],
    ["kB", 1e3, "k"],
    ["B", 1],
  ],
  processes: [["", 1]],
};

export const EXAMPLES: Record<Measure, string> = {
  usd: "$5 or 0.50",
  tokens: "200k or 1.5M",
  time: "30 min or 1h 30m",
  memory: "512 MiB or 4 GiB",
  processes: "8",
};

const GROUPED = /^[1-9]\d{0,2}(,\d{3})+(?!\d)/;

/** Null for no limit, and NaN for what cannot be read. A comma only groups thousands, so "1,5" is not 15. */
export function parseAmount(measure: Measure, text: string): number | null {
  const plain = text.trim().toLowerCase();
  if (plain === "" || plain === "none") return null;
  const figures = (measure === "usd" ? plain.replace(/^\$\s*/, "") : plain).replace(GROUPED, (digits) =>
    digits.replaceAll(",", ""),
  );
  const terms = [...figures.matchAll(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)\s*/gy)];
  const whole = terms.map(([term]) => term).join("") === figures;
  if (!whole || terms.length === 0 || (terms.length > 1 && measure !== "time")) return Number.NaN;
  const sizeOf = (word: string) =>
    UNITS[measure].find(([name, , ...aliases]) => name.toLowerCase() === word || aliases.includes(word))?.[1];
  const sum = terms.reduce((total, [, figure, word = ""]) => total + Number(figure) * (sizeOf(word) ?? Number.NaN), 0);
  if (sum > Number.MAX_SAFE_INTEGER) return Number.NaN;
  return measure === "usd" ? sum : Math.round(sum);
}

/** For a field: it reads back as exactly the same amount. */
export function exactAmount(measure: Measure, value: number): string {
  if (measure === "usd") return `$${Number.isInteger(value) || value !== +value.toFixed(2) ? value : value.toFixed(2)}`;
  const [name, size] = UNITS[measure].find(([, size]) => value % size === 0) ?? UNITS[measure].at(-1) ?? ["", 1];
  return [count(value / size), name].join(measure === "time" || measure === "memory" ? " " : "");
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** For reading, rounded. */
export function amount(measure: Measure, value: number): string {
  switch (measure) {
    case "usd":
      return cost(value);
    case "tokens":
      return value < 10_000 ? count(Math.round(value)) : COMPACT.format(value).replace("K", "k");
    case "time":
      return value > 0 && value % MINUTE === 0 ? exactAmount(measure, value) : duration(value);
    case "memory":
      return bytes(value);
    default:
      return count(value);
  }
}

/** Whether a form holds an amount that could not be read. JSON would send it as null, which means no limit. */
export const hasUnread = (form: unknown): boolean =>
  typeof form === "object" && form !== null ? Object.values(form).some(hasUnread) : Number.isNaN(form);
