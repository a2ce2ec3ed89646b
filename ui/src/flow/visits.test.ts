import { expect, test } from "vitest";
import { costOfVisits, lookOfVisit, pathOf } from "./visits";

const step = (id, on_success = null) => ({ id, on_success });
const visit = (step, more = {}) => ({ step, edge: "success", instances: [], branches: [], outcome: null, ...more });
const path = (steps, taken) => pathOf({ steps }, { visits: taken.map((id) => visit(id)) }).map(({ id }) => id);

test("the line of steps shows the way taken, and then where success leads", () => {
  const steps = [step("build", "review"), step("review", "gate"), step("arbitrate", "gate"), step("gate")];
  expect(path(steps, [])).toEqual(["build", "review", "gate"]);
  expect(path(steps, ["build", "review", "build"])).toEqual(["build", "review", "gate"]);
  expect(path(steps, ["build", "review", "arbitrate"])).toEqual(["build", "review", "arbitrate", "gate"]);
});

test("a review that loops back does not look like a failure, and one that cannot does", () => {
  const visits = [visit("review", { outcome: "failure" }), visit("build", { edge: "loop", outcome: "failure" })];
  expect(visits.map((each) => lookOfVisit({ flow: { visits } }, each).word)).toEqual(["Sent back", "Failed"]);
});

test("a step's cost includes its branches, and an unknown one is not taken for zero", () => {
  const usage = (cost_usd) => ({ cost_usd, estimated_usd: null });
  const run = {
    instances: [
      { id: "a", usage: usage(1) },
      { id: "b", usage: usage(null) },
    ],
    children: [{ operation: "c", usage: usage(0.5) }],
  };
  expect(costOfVisits(run, [visit("gate")])).toBeNull();
  expect(costOfVisits(run, [visit("build", { instances: ["a"] }), visit("fork", { branches: ["c"] })])).toBe("$1.50");
  expect(costOfVisits(run, [visit("build", { instances: ["a", "b"] })])).toBe("≥ $1.00");
});
