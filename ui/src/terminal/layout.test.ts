import { expect, test } from "vitest";
import { arrange, dividerAt, MOST_PANES, moveDivider, separate, split, successor } from "./layout";

const names = (tabs) => tabs.map(({ panes }) => panes.map(({ terminal }) => terminal).join("")).join(" ");
const TABS = split(arrange([], ["a", "b", "c"]), "a", "c", "right");

test("a remembered layout keeps its splits, loses what has ended and gains what is new", () => {
  expect(names(arrange(TABS, ["a", "b", "c", "d"]))).toBe("ac b d");
  expect(names(arrange(TABS, ["c"]))).toBe("c");
});

test("a split comes out the same whether or not the new terminal had been announced", () => {
  expect(split(arrange([], ["a", "b"]), "a", "c", "right")).toEqual(TABS);
});

test("a full tab, or one that has gone, gives a new terminal a tab of its own", () => {
  const full = [..."bcdef"].reduce((tabs, name) => split(tabs, "a", name, "down"), arrange([], ["a"]));
  expect(full.map(({ panes }) => panes.length)).toEqual([MOST_PANES, 1, 1]);
  expect(names(split(TABS, "gone", "d", "down"))).toBe("ac b d");
  expect(names(separate(TABS, "a"))).toBe("c b a");
});

test("a divider moves only its neighbours, and cannot squeeze one away", () => {
  const [tab] = split(TABS, "c", "b", "right");
  const moved = moveDivider(tab, 1, 0.99);
  expect(dividerAt(moved, 2)).toBeCloseTo(2 / 3);
  expect(dividerAt(moved, 2) - dividerAt(moved, 1)).toBeGreaterThan(0.1);
});

test("closing a terminal shows the rest of its tab, or else the tab next to it", () => {
  expect([successor(TABS, "a"), successor(TABS, "b"), successor(arrange([], ["a"]), "a")]).toEqual(["c", "a", null]);
});
