import { expect, test } from "vitest";
import { draw } from "../graph/drawing";
import { layOut, neighbour, targetsOf } from "../graph/layout";
import * as edits from "./edits";
import { begin, record, redo, UNDO_KEPT, undo } from "./history";
import { merge } from "./merge";

const { add, addOnto, connect, duplicate, move, remove, rename, renameRole, setKind, starter, stepOf } = edits;

/** The path of success from a step. */
function path(factory, id = factory.steps[0]?.id) {
  return id ? [id, ...path(factory, stepOf(factory, id).on_success)] : [];
}

const after = (factory, selected, kind) => add({ factory, selected }, kind).factory;

test("a new step goes after the selected one, or at the end, under a name of its own", () => {
  const factory = after(after(after(starter("x"), "build", "command"), null, "command"), "build", "agent");
  expect(path(factory)).toEqual(["build", "agent", "command", "check", "command-2"]);
  expect(stepOf(factory, "agent").role).toBe("builder");
  const first = after({ name: "x", description: "", roles: [], steps: [] }, null, "agent");
  expect([path(first), first.roles[0].name]).toEqual([["agent"], first.steps[0].role]);
});

test("removing a step joins its neighbours, and moves the start and the loops to what followed", () => {
  const { factory, selected } = remove(after(starter("x"), "build", "command"), "build");
  expect([path(factory), selected]).toEqual([["command", "check"], "command"]);
  expect(stepOf(factory, "check").on_loop).toEqual({ to: "command", max: 2 });
  expect(remove(remove(factory, "check").factory, "command")).toMatchObject({ factory: { steps: [] }, selected: null });
});

test("a parallel step is duplicated and removed with its branches", () => {
  const one = after(after(starter("x"), "build", "parallel"), "branch", "gate");
  const two = duplicate(one, "parallel").factory;
  expect(path(two)).toEqual(["build", "parallel", "parallel-2", "check"]);
  expect(stepOf(two, "parallel-2").branches.map((id) => path(two, id))).toEqual([["branch-3", "gate-2"], ["branch-4"]]);
  expect(remove(two, "parallel-2").factory).toEqual(one);
  expect(remove(one, "parallel").factory).toEqual(starter("x"));
});

test("every edge follows a renamed step, and every step a renamed role", () => {
  const looped = connect(after(starter("x"), "build", "parallel"), "parallel", "failure", "build");
  const factory = renameRole(rename(rename(looped, "build", "make"), "branch", "left"), "builder", "mason");
  expect(stepOf(factory, "check").on_loop.to).toBe("make");
  expect(stepOf(factory, "parallel")).toMatchObject({ on_failure: "make", branches: ["left", "branch-2"] });
  expect(stepOf(factory, "left").role).toBe("mason");
  expect(stepOf(renameRole(factory, "mason", null), "left").role).toBe(null);
});

test("a step moves along its path and keeps its loop, on the main path and after a failure", () => {
  const factory = after(starter("x"), "build", "human");
  const moved = move(move(factory, "check", -1), "check", -1);
  expect(path(moved)).toEqual(["check", "build", "human"]);
  expect(stepOf(moved, "check").on_loop.to).toBe("build");
  expect(move(moved, "check", -1)).toBe(moved);
  expect(move(move(moved, "check", 1), "check", 1)).toEqual(factory);

  const rescue = move(after(addOnto(factory, "check", "failure").factory, "agent", "command"), "agent", 1);
  expect(path(rescue, stepOf(rescue, "check").on_failure)).toEqual(["command", "agent"]);
});

test("another kind keeps a step's edges and drops the fields that it would be refused for", () => {
  const step = stepOf(setKind(starter("x"), "build", "command"), "build");
  expect(step).toMatchObject({ kind: "command", role: null, prompt: "", on_success: "check" });
});

test("undo takes back a burst of typing at once, and a new edit ends redo", () => {
  const typed = (history, text, at) => record(history, text, { into: "prompt", at });
  const history = typed(typed(typed(begin(""), "a", 0), "ab", 100), "abc", 9000);
  expect([undo(history).present, undo(undo(history)).present]).toEqual(["ab", ""]);
  expect(redo(undo(history)).present).toBe("abc");
  expect(redo(record(undo(history), "x")).present).toBe("x");
  const long = Array.from({ length: 300 }).reduce((each, _, at) => record(each, at), begin(-1));
  expect(long.past).toHaveLength(UNDO_KEPT);
});

test("two people's changes are combined in their own places, unless they touch", () => {
  const text = (...lines) => `${lines.join("\n")}\n`;
  const base = text("a", "x", "x", "x", "x", "x", "x", "z");
  const mine = text("a", "x", "x", "x", "x", "mine", "x", "z");
  const theirs = text("new", "new", "new", "a", "x", "x", "x", "x", "x", "x", "z");
  expect(merge(base, mine, theirs)).toBe(text("new", "new", "new", "a", "x", "x", "x", "x", "mine", "x", "z"));
  expect(merge(base, mine, text("a", "x", "x", "x", "x", "theirs", "x", "z"))).toBe(null);
});

test("arrows follow the path down, and cross between branches", () => {
  const grid = layOut(after(starter("x"), "build", "parallel"));
  const walk = (...ways) => ways.reduce((id, way) => neighbour(grid, id, way), null);
  expect(walk("down", "down", "down", "right")).toBe("branch-2");
  expect(walk("down", "down", "down", "right", "down")).toBe("check");
  expect(walk("down", "up", "left")).toBe("build");
});

test("after any edits no edge dangles, no step hides another, and no edge passes behind a step", () => {
  let seed = 7;
  const any = (list) => {
    seed = (seed * 48271) % 2147483647;
    return list[seed % list.length];
  };
  for (let round = 0; round < 15; round++) {
    let factory = starter("x");
    for (let turn = 0; turn < 30; turn++) {
      const [id, other] = [any(factory.steps)?.id, any(factory.steps)?.id];
      const grow = () => after(factory, id ?? null, any(["agent", "command", "gate", "human", "parallel"]));
      const change = any([
        grow,
        grow,
        () => connect(factory, id, any(["success", "failure", "loop"]), any([other, other, null])),
        () => addOnto(factory, id, any(["failure", "loop"])).factory,
        () => remove(factory, id).factory,
        () => duplicate(factory, id).factory,
        () => move(factory, id, any([-1, 1])),
        () => rename(factory, id, `named${turn}`),
      ]);
      factory = id ? change() : grow();

      const ids = factory.steps.map((step) => step.id);
      expect(new Set(ids).size).toBe(ids.length);
      expect(
        factory.steps.flatMap((step) => [...targetsOf(step), ...step.branches]).filter((to) => !ids.includes(to)),
      ).toEqual([]);
      const { boxes, lines, width, height } = draw(layOut(factory));
      const covering = ([left, top], [right, bottom]) =>
        boxes.filter(({ x, y, width, height }) => left < x + width && x < right && top < y + height && y < bottom);
      const isAlone = (box) => covering([box.x, box.y], [box.x + box.width, box.y + box.height]).length === 1;
      expect(boxes.filter(({ cell }) => cell.kind === "step")).toHaveLength(ids.length);
      expect(boxes.filter((box) => !isAlone(box) || box.x + box.width > width || box.y + box.height > height)).toEqual(
        [],
      );
      const crosses = ({ points }) =>
        points.slice(1).some(([x, y], at) => {
          const [fromX, fromY] = points[at];
          return (
            covering([Math.min(x, fromX), Math.min(y, fromY)], [Math.max(x, fromX), Math.max(y, fromY)]).length > 0
          );
        });
      expect(lines.filter(crosses).map(({ key }) => key)).toEqual([]);
    }
  }
}, 60_000);
