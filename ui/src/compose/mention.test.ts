import { expect, test } from "vitest";
import { mentionAt, mentionOf } from "./mention";

test("@ starts a mention that ends at the caret", () => {
  expect(mentionAt("@", 1)).toEqual({ from: 0, query: "" });
  expect(mentionAt("fix @src/ma please", 11)).toEqual({ from: 4, query: "src/ma" });
});

test("an address, or a mention that has ended, offers no files", () => {
  expect(mentionAt("mail a@b.c", 10)).toBeNull();
  expect(mentionAt("@src/main.rs and", 16)).toBeNull();
});

test("a path with a space is quoted", () => {
  expect(mentionOf("docs/a b.md")).toBe('@"docs/a b.md" ');
});
