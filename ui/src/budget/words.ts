import type { Gauge, Measure, Scope } from "@contracts";
import { amount } from "../kit";

const SCOPES: Record<Scope, string> = {
  instance: "This instance",
  step: "This step",
  run: "This run",
  team: "Team today",
  workspace: "Workspace today",
  day: "All runs today",
};

const WHOSE: Record<Scope, string> = {
  instance: "its instance’s",
  step: "the step’s",
  run: "the run’s",
  team: "the team’s daily",
  workspace: "the workspace’s daily",
  day: "today’s",
};

export const MEASURES: Record<Measure, string> = {
  usd: "Money",
  tokens: "Tokens",
  time: "Time",
  memory: "Memory",
  processes: "Processes",
};

const NOUNS: Record<Measure, string> = {
  usd: "",
  tokens: " tokens",
  time: "",
  memory: " of memory",
  processes: " processes",
};

export const nameOf = ({ scope, measure }: Gauge) =>
  SCOPES[scope] + (measure === "usd" ? "" : `, ${MEASURES[measure].toLowerCase()}`);

export const inWords = (measure: Measure, value: number) => amount(measure, value) + NOUNS[measure];

/** Such as "$4.10 of the run’s $5.00". */
export const usedOf = ({ scope, measure, used, limit }: Gauge) =>
  `${amount(measure, used)} of ${WHOSE[scope]} ${inWords(measure, limit)}`;

export const shareOf = ({ used, limit }: Gauge) => (limit > 0 ? used / limit : 1);

export const keyOf = ({ scope, measure }: Gauge) => `${scope} ${measure}`;
