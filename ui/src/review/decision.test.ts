import { expect, test } from "vitest";
import { baselineOf, offerOf } from "./decision";

const inReview = (decision, { risk = "L1", consent = null, reasons = [] } = {}) => ({
  status: "review",
  verdict: { decision, risk, checkpoint: "new", reasons },
  changes: [{ consent }],
});

test("only a passed or approved change is offered a plain landing", () => {
  expect(offerOf(inReview("commit"), "new", false)).toEqual({ kind: "land", checkpoint: "new" });
  expect(offerOf(inReview("reject", { consent: {} }), "new", false).kind).toBe("land");
  for (const decision of ["needs_approval", "needs_more_info"]) {
    expect(offerOf(inReview(decision), "new", false)).toMatchObject({
      kind: "approve",
      override: false,
      promote: false,
    });
  }
});

test("a rejection asks for an override, and risk L4 for a promotion whatever the verdict", () => {
  expect(offerOf(inReview("reject"), "new", false)).toMatchObject({ override: true, promote: false });
  expect(offerOf(inReview("sandbox_only", { risk: "L4" }), "new", false)).toMatchObject({
    override: false,
    promote: true,
  });
  expect(offerOf(inReview("reject", { risk: "L4" }), "new", false)).toMatchObject({ override: true, promote: true });
});

test("a conflict cannot be overridden, only checked again", () => {
  expect(offerOf(inReview("reject", { reasons: [{ key: "merge_conflict" }] }), "new", false)).toEqual({
    kind: "verify",
  });
});

test("nothing can be decided while the screen shows another checkpoint than the verdict's", () => {
  for (const onScreen of ["old", null]) expect(offerOf(inReview("commit"), onScreen, false).checkpoint).toBeNull();
});

test("a run with no verdict can be verified unless its agent or the gate is at work", () => {
  const kind = (status, inTerminal = false) => offerOf({ status, verdict: null, changes: [] }, null, inTerminal).kind;
  expect([kind("review"), kind("interrupted"), kind("running", true)]).toEqual(["verify", "verify", "verify"]);
  expect([kind("running"), kind("verifying"), kind("landed")]).toEqual(["none", "none", "none"]);
});

test("looking at a checkpoint does not erase what is new in it", () => {
  const [first, second] = [{ checkpoint: "1" }, { checkpoint: "2" }];
  expect(baselineOf("1", first, null)).toBeNull();
  expect(baselineOf("2", first, null)).toBe(first);
  expect(baselineOf("2", second, first)).toBe(first);
  expect(baselineOf("3", second, first)).toBe(second);
});
