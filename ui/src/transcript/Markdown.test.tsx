import { renderToStaticMarkup } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { Markdown } from "./Markdown";

vi.mock("../kit/links", () => ({ confirmLink: vi.fn() }));

const html = (text) => renderToStaticMarkup(<Markdown text={text} />);

test.each([
  "<script>alert(1)</script>",
  '<img src="https://example.com/x.png" onerror="alert(1)">',
  '<a href="https://example.com">x</a> <iframe src="https://example.com"></iframe> <style>*{}</style>',
  "![secret](https://example.com/x.png?leak)",
  "![x][ref]\n\n[ref]: https://example.com/x.png",
  "[click](javascript:alert(1)) [file](file:///etc/passwd) <https://example.com> www.example.com",
  "note[^1]\n\n[^1]: text",
  '```"><script>\n</pre><script>alert(1)</script>\n```',
])("nothing loads, runs or navigates from %j", (text) => {
  const tags = html(text)
    .match(/<[^>]+>/g)
    .join("");
  expect(tags).not.toMatch(/<(script|img|a|iframe|style|link)\b|\b(href|src|on\w+)=|javascript:/);
});

test("HTML is shown as the text that it is", () => {
  expect(html("Use <b>bold</b>")).toContain("Use &lt;b&gt;bold&lt;/b&gt;");
});

test("a link carries its real address, whatever its words say", () => {
  expect(html("[https://good.example](https://evil.example)")).toContain('title="https://evil.example"');
});

test("reordering characters in code are spelled out", () => {
  expect(html("`a\u202Eb`\n\n```\nc\u2066d\n```")).toMatch(/U\+202E.*U\+2066/s);
});

test("lists, tables and emphasis are drawn", () => {
  expect(html("- **one**\n\n| a |\n|---|\n| b |")).toMatch(/<li><strong>one<\/strong><\/li>.*<td>b<\/td>/s);
});
