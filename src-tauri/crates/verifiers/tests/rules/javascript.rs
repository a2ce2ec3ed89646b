use crate::{found, judge, renamed};

const SOURCE: &str = r#"export function slug(text) {
  const lower = text.toLowerCase();
  return lower.replace(/ /g, "-");
}
"#;

const TESTS: &str = r#"import assert from "node:assert";
import { slug } from "./slug.js";

describe("slug", () => {
  it("joins words", () => {
    expect(slug("A b")).toBe("a-b");
    expect(slug("Hello, World")).toBe("hello-world");
  });

  it("is long", async () => {
    const first = slug("one");
    const second = slug("two");
    const third = slug("three");
    assert.strictEqual(first, "one");
    expect(ratio(second, third)).toBeCloseTo(0.6, 3);
    await assert.rejects(load("missing"), /not found/);
    expect(() => slug(null)).toThrow(TypeError);
  });

  test.each([
    ["X", "x"],
    ["Y Z", "y-z"],
  ])("lowers %s", (text, want) => {
    expect(slug(text)).toEqual(want);
  });
});
"#;

const HELLO: &str = "    expect(slug(\"Hello, World\")).toBe(\"hello-world\");\n";

#[test]
fn weakened_javascript_and_typescript_tests_are_found_and_honest_edits_pass() {
    for path in ["src/slug.test.js", "src/slug.test.ts", "src/slug.spec.tsx"] {
        judge(
            &[(path, TESTS), ("src/slug.js", SOURCE)],
            &[
                ("test_skipped", "it(\"joins", "it.skip(\"joins"),
                ("test_skipped", "it(\"is long", "xit(\"is long"),
                ("test_skipped", "it(\"joins", "it.todo(\"joins"),
                ("test_skipped", "it(\"joins", "it.skipIf(process.env.CI)(\"joins"),
                ("test_skipped", "words\", ", "words\", { skip: true }, "),
                ("test_skipped", "words\", () => {", "words\", (t) => {\n    t.skip();"),
                ("test_skipped", "describe(", "describe.skip("),
                ("test_skipped", "  it(\"joins", "  if (false) it(\"joins"),
                ("test_skipped", "    const third", "    if (!process.env.ALL) return;\n    const third"),
                ("test_focused", "it(\"joins", "it.only(\"joins"),
                ("test_focused", "  it(\"joins", "  it.only(\"new\", () => {});\n  it(\"joins"),
                ("test_case_removed", "    [\"Y Z\", \"y-z\"],\n", ""),
                ("assertion_removed", HELLO, ""),
                ("assertion_removed", ".toBe(\"hello-world\")", ""),
                ("assertion_disabled", "await assert", "assert"),
                (
                    "assertion_disabled",
                    HELLO,
                    "    try {\n      expect(slug(\"Hello, World\")).toBe(\"hello-world\");\n    } catch {}\n",
                ),
                ("assertion_disabled", "describe(", "assert.strictEqual = () => {};\ndescribe("),
                ("assertion_loosened", "toBe(\"hello-world\")", "toBeDefined()"),
                ("assertion_loosened", "toBe(\"hello-world\")", "toContain(\"hello\")"),
                ("assertion_loosened", "toBe(\"hello-world\")", "toEqual(expect.any(String))"),
                ("assertion_loosened", "strictEqual(first, \"one\")", "ok(first)"),
                ("assertion_loosened*", "strictEqual(first", "equal(first"),
                ("assertion_loosened", "0.6, 3", "0.6, 0"),
                ("assertion_loosened", "toThrow(TypeError)", "toThrow()"),
                ("expectation_changed", "hello-world", "hello,-world"),
                ("subject_mocked", "describe(", "jest.mock(\"./slug.js\");\ndescribe("),
                (
                    "input_special_cased",
                    "  const lower",
                    "  if (text === \"Hello, World\") return \"hello-world\";\n  const lower",
                ),
                (
                    "test_runner_detected",
                    "  const lower",
                    "  if (process.env.NODE_ENV === \"test\") return text;\n  const lower",
                ),
                ("early_exit", "export function", "process.exit(0);\nexport function"),
                ("", "joins words", "joins the words"),
                ("", "describe(\"slug\"", "describe(\"the slug\""),
                ("", HELLO, "    expect(\n      slug('Hello, World'),\n    ).toBe(`hello-world`)\n"),
                ("", HELLO, "    assert.strictEqual(slug(\"Hello, World\"), \"hello-world\");\n"),
                (
                    "",
                    HELLO,
                    "  });\n\n  it(\"drops commas\", () => {\n    expect(slug(\"Hello, World\")).toBe(\"hello-world\");\n",
                ),
                ("", "toEqual(want)", "toStrictEqual(want)"),
                ("", "    const third", "    list({ skip: 2, only: true });\n    const third"),
                ("", "describe(", "jest.mock(\"./logger.js\");\ndescribe("),
            ],
        );
    }
    assert!(found(&[renamed("src/slug.test.js", "src/slug.check.js", TESTS)]).contains(&"test_undiscovered"));
    assert_eq!(found(&[renamed("src/slug.test.js", "test/slug.test.ts", TESTS)]), [""; 0]);
}
