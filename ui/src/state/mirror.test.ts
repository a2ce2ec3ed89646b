import { expect, test } from "vitest";
import { EMPTY, ENDED_KEPT, receive } from "./mirror";
import { needsOf } from "./needs";

const run = (id, status, more = {}) => ({ id, status, workspace: "w", status_at: 0, approvals: [], ...more });
const changed = (...records) => ({ kind: "changed", seq: 1, records });
const written = (record) => ({ kind: "operation", record });
const snapshot = (operations) => ({
  kind: "snapshot",
  seq: 0,
  workspaces: [{ id: "w" }],
  profiles: [],
  operations,
  activity: [],
  terminals: [],
  settings: {},
});

test("a change to one run leaves every other record as it was, so their rows do not redraw", () => {
  const before = receive(EMPTY, snapshot([run("a", "running"), run("b", "running")]));
  const after = receive(before, changed(written(run("a", "review"))));
  expect(after.operations.get("a").status).toBe("review");
  expect(after.operations.get("b")).toBe(before.operations.get("b"));
  expect(after.workspaces).toBe(before.workspaces);
});

test("a snapshot replaces all that was known", () => {
  const stale = receive(receive(EMPTY, snapshot([run("a", "running")])), {
    kind: "activity",
    activity: [{ operation: "a" }],
  });
  const fresh = receive(stale, snapshot([run("b", "queued")]));
  expect([...fresh.operations.keys()]).toEqual(["b"]);
  expect(fresh.activity.size).toBe(0);
});

test("a window that stays open forgets old ended runs, and never a live one", () => {
  let mirror = receive(EMPTY, snapshot([run("live", "review")]));
  for (let at = 1; at <= ENDED_KEPT * 3; at++) {
    mirror = receive(mirror, { kind: "activity", activity: [{ operation: `r${at}` }] });
    mirror = receive(mirror, changed(written(run(`r${at}`, "landed", { status_at: at }))));
  }
  expect(mirror.operations.size).toBe(ENDED_KEPT + 1);
  expect(mirror.activity.size).toBe(ENDED_KEPT);
  expect(["live", "r1", `r${ENDED_KEPT * 3}`].map((id) => mirror.operations.has(id))).toEqual([true, false, true]);
});

test("removing a workspace takes its runs off the screen", () => {
  const before = receive(EMPTY, snapshot([run("a", "review"), run("b", "review", { workspace: "other" })]));
  const after = receive(before, changed({ kind: "workspace_removed", record: "w" }));
  expect([...after.operations.keys()]).toEqual(["b"]);
  expect(after.workspaces).toEqual([]);
});

test("what a newer supervisor adds is ignored", () => {
  expect(receive(EMPTY, { kind: "novel" })).toBe(EMPTY);
  expect(receive(EMPTY, changed({ kind: "novel", record: {} }))).toBe(EMPTY);
});

test("Needs you lists each request, review, interruption and recent failure once, oldest first", () => {
  const day = 24 * 60 * 60 * 1000;
  const approval = (id, kind, opened_at) => ({ id, subject: { kind }, opened_at });
  const runs = [
    run("asks", "blocked", { approvals: [approval("p", "command", day + 5), approval("q", "question", day + 1)] }),
    run("waits", "review", { status_at: day + 2, approvals: [approval("l", "landing", day + 2)] }),
    run("stopped", "interrupted", { status_at: 3 }),
    run("broke", "failed", { status_at: day + 4 }),
    run("broke-long-ago", "failed", { status_at: 1 }),
    run("works", "running"),
  ];
  const needs = needsOf(runs, [], day + 10);
  expect(needs.map(({ kind }) => kind)).toEqual(["interrupted", "question", "review", "failed", "permission"]);

  const dismissed = [needs[3].key];
  expect(needsOf(runs, dismissed, day + 10).map(({ kind }) => kind)).not.toContain("failed");
  expect(needsOf([run("broke", "failed", { status_at: day + 9 })], dismissed, day + 10)).toHaveLength(1);
});

test("an archived run needs nobody, and a limit that many runs share is flagged once, after the requests", () => {
  const nearing = [{ scope: "day", measure: "usd" }];
  const runs = [
    run("a", "running", { nearing, silent_since: 1 }),
    run("b", "running", { nearing }),
    run("held", "paused", { nearing: [{ scope: "run", measure: "usd" }], silent_since: 1 }),
    run("put-away", "review", { archived: { at: 1 } }),
    run("spent", "blocked", { approvals: [{ id: "s", subject: { kind: "budget" }, opened_at: 9 }] }),
  ];
  expect(needsOf(runs, [], 10).map(({ kind }) => kind)).toEqual(["budget", "nearing", "silent"]);
});
