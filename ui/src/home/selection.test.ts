import { expect, test } from "vitest";
import { settle } from "./selection";

const on = (key, index, answered = false) => ({ key, index, answered });

test("the first item to arrive is selected", () => {
  expect(settle(settle(on("gone", 3), []), ["a", "b"]).key).toBe("a");
});

test("the selection stays on its item while others come and go", () => {
  expect(settle(on("b", 1), ["b", "c"])).toEqual(on("b", 0));
});

test("after an answer the next item is selected", () => {
  expect(settle(on("a", 0, true), ["b", "c"]).key).toBe("b");
  expect(settle(on("c", 2, true), ["a", "b"]).key).toBe("b");
});

test("a key meant for a request that another window answered cannot reach its neighbour", () => {
  expect(["b", "c"]).not.toContain(settle(on("a", 0), ["b", "c"]).key);
});
