import { beforeEach, expect, test, vi } from "vitest";
import { stream } from "../host";
import { connect, useStore } from "./store";

vi.mock("../host", () => ({ stream: vi.fn(() => () => {}) }));

const send = (update) => stream.mock.lastCall[2](update);
const end = (code) => stream.mock.lastCall[3]({ code, message: code, hint: null });
const SNAPSHOT = {
  kind: "snapshot",
  workspaces: [{ id: "w" }],
  profiles: [],
  operations: [],
  activity: [],
  terminals: [],
  settings: {},
};

vi.useFakeTimers();

beforeEach(() => {
  connect();
  send(SNAPSHOT);
  vi.advanceTimersByTime(1000);
});

test("a thousand activity updates a second redraw a few times, and the last one shows", () => {
  const drawn = vi.fn();
  const unsubscribe = useStore.subscribe(drawn);
  for (let at = 1; at <= 1000; at++) {
    send({ kind: "activity", activity: [{ operation: "a", verb: `step ${at}` }] });
    vi.advanceTimersByTime(1);
  }
  vi.advanceTimersByTime(250);
  unsubscribe();
  expect(drawn.mock.calls.length).toBeLessThanOrEqual(6);
  expect(useStore.getState().activity.get("a").verb).toBe("step 1000");
});

test("a change of state does not wait behind activity", () => {
  send({ kind: "activity", activity: [] });
  vi.advanceTimersByTime(1);
  send({ kind: "activity", activity: [] });
  send({ kind: "changed", records: [{ kind: "operation", record: { id: "a", status: "blocked" } }] });
  vi.advanceTimersByTime(16);
  expect(useStore.getState().operations.get("a").status).toBe("blocked");
});

test("losing the supervisor keeps the last state and its time, and reconnects ever less often", () => {
  end("unavailable");
  const { since } = useStore.getState().link;
  const waits = [];
  for (let tries = 0; tries < 7; tries++) {
    const from = Date.now();
    vi.advanceTimersToNextTimer();
    waits.push(Date.now() - from);
    end("unavailable");
  }
  expect(waits).toEqual([250, 500, 1000, 2000, 4000, 8000, 8000]);
  expect(useStore.getState()).toMatchObject({ workspaces: [{ id: "w" }], link: { kind: "lost", since } });

  vi.advanceTimersToNextTimer();
  send(SNAPSHOT);
  vi.advanceTimersByTime(16);
  expect(useStore.getState().link.kind).toBe("live");
});

test("a failed migration is not tried again until a person asks", () => {
  end("migration_failed");
  expect(useStore.getState().link.error.code).toBe("migration_failed");
  expect(vi.getTimerCount()).toBe(0);
});
