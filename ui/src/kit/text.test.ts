import { expect, test } from "vitest";
import { chordOf } from "./chords";
import { cost, duration, totalCost } from "./format";
import { plainOutput, textFromBase64, visible, webAddress } from "./text";

test.each([
  ["echo \u202Ehs.live", "echo ‹U+202E›hs.live"],
  ["rm -rf ~\rls", "rm -rf ~‹U+000D›ls"],
  ["a\u001b[2Kb", "a‹U+001B›[2Kb"],
  ["a\u200Bb\u2066c\u00A0d\u3164e\u2028", "a‹U+200B›b‹U+2066›c‹U+00A0›d‹U+3164›e‹U+2028›"],
  ["x\u{E0041}", "x‹U+E0041›"],
])("characters that hide or reorder are spelled out in %j", (text, shown) => {
  expect(visible(text)).toBe(shown);
});

test("ordinary text in any script is left alone", () => {
  const text = "grep 'שלום' 日本語.txt\n\tcafé 🙂";
  expect(visible(text)).toBe(text);
});

test("a program's output loses its escapes and keeps the last drawing of a line", () => {
  expect(plainOutput("\u001b[31mFAIL\u001b[0m a\r\n10%\r50%\r100%\ndone\r")).toBe("FAIL a\n100%\ndone");
});

test("base64 becomes UTF-8 text", () => {
  expect(textFromBase64(Buffer.from("naïve 日本").toString("base64"))).toBe("naïve 日本");
});

test("only web addresses can be opened, and they show their true host", () => {
  for (const address of ["javascript:alert(1)", "file:///etc/passwd", "data:text/html,x", "src/a.ts"])
    expect(webAddress(address)).toBeNull();
  expect(webAddress("https://good.example@evil.example/").host).toBe("evil.example");
  expect(webAddress("https://\u0430pple.example").host).toMatch(/^xn--/);
});

test("an unknown cost is never shown as zero, nor left out of a total unmarked", () => {
  const spent = (usd, unpriced, estimated_usd = 0) => totalCost({ usd, unpriced, estimated_usd });
  expect([cost(null), cost(0), cost(0.001)]).toEqual(["unknown", "$0.00", "<$0.01"]);
  expect([spent(3.5, 0), spent(1.009, 1), spent(0, 1)]).toEqual(["$3.50", "≥ $1.00", "unknown"]);
  expect([spent(1, 0, 2), spent(1, 1, 2)]).toEqual(["~$3.00", "≥ ~$3.00"]);
});

test("durations read as a person would say them", () => {
  expect([400, 9999, 48_000, 182_000, 7_500_000].map(duration)).toEqual(["0.4s", "9.9s", "48s", "3m 02s", "2h 05m"]);
});

test("Caps Lock does not turn “allow once” into “allow for this run”", () => {
  expect(chordOf({ key: "Y", shiftKey: false })).toBe("y");
  expect(chordOf({ key: "Y", shiftKey: true })).toBe("shift+y");
  expect(chordOf({ key: "?", shiftKey: true })).toBe("?");
});
