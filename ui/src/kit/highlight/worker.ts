// Grammars are regular expressions run over other people's text, so they run off the window's thread.

import xml from "highlight.js/lib/languages/xml";
import { createLowlight, type LanguageFn } from "lowlight";
import type { Job, Result, Token } from "./index";
import type { Language } from "./languages";

const GRAMMARS: Record<Language, () => Promise<{ default: LanguageFn }>> = {
  c: () => import("highlight.js/lib/languages/c"),
  cpp: () => import("highlight.js/lib/languages/cpp"),
  csharp: () => import("highlight.js/lib/languages/csharp"),
  css: () => import("highlight.js/lib/languages/css"),
  dockerfile: () => import("highlight.js/lib/languages/dockerfile"),
  elixir: () => import("highlight.js/lib/languages/elixir"),
  go: () => import("highlight.js/lib/languages/go"),
  html: async () => ({ default: xml }),
  ini: () => import("highlight.js/lib/languages/ini"),
  java: () => import("highlight.js/lib/languages/java"),
  json: () => import("highlight.js/lib/languages/json"),
  kotlin: () => import("highlight.js/lib/languages/kotlin"),
  lua: () => import("highlight.js/lib/languages/lua"),
  make: () => import("highlight.js/lib/languages/makefile"),
  markdown: () => import("highlight.js/lib/languages/markdown"),
  php: () => import("highlight.js/lib/languages/php"),
  python: () => import("highlight.js/lib/languages/python"),
  ruby: () => import("highlight.js/lib/languages/ruby"),
  rust: () => import("highlight.js/lib/languages/rust"),
  scss: () => import("highlight.js/lib/languages/scss"),
  shellscript: () => import("highlight.js/lib/languages/bash"),
  sql: () => import("highlight.js/lib/languages/sql"),
  swift: () => import("highlight.js/lib/languages/swift"),
  toml: () => import("highlight.js/lib/languages/ini"),
  tsx: () => import("highlight.js/lib/languages/typescript"),
  typescript: () => import("highlight.js/lib/languages/typescript"),
  xml: async () => ({ default: xml }),
  yaml: () => import("highlight.js/lib/languages/yaml"),
};

/** Any other scope keeps the kind of the one around it; code inside a string has none. */
const KINDS = new Map<string, Token["kind"]>([
  ...["keyword", "literal", "name", "selector-tag", "section"].map((scope) => [scope, "keyword"] as const),
  ...["string", "number", "regexp", "code"].map((scope) => [scope, "string"] as const),
  ["comment", "comment"],
  ["subst", undefined],
]);

/** Some patterns take quadratic time on a minified line. */
const LONGEST_LINE = 1000;

// JSX, Markdown and others hand their tags to this one.
const lowlight = createLowlight({ xml });
type Node = ReturnType<typeof lowlight.highlight>["children"][number];

async function tokenize({ code, language }: Job): Promise<Token[][]> {
  if (!lowlight.registered(language)) lowlight.register(language, (await GRAMMARS[language]()).default);
  const source = code.split(/\r?\n/);
  const lines: Token[][] = [[]];
  const walk = (node: Node, kind: Token["kind"]) => {
    if (node.type === "element") {
      const scope = String(node.properties.className).replace(/^hljs-|,.*/g, "");
      for (const child of node.children) walk(child, kind !== "comment" && KINDS.has(scope) ? KINDS.get(scope) : kind);
    } else if (node.type === "text") {
      node.value.split("\n").forEach((text, at) => {
        if (at > 0) lines.push([]);
        if (text) lines.at(-1)?.push({ text, kind });
      });
    }
  };
  const short = source.map((line) => (line.length > LONGEST_LINE ? "" : line)).join("\n");
  for (const node of lowlight.highlight(language, short).children) walk(node, undefined);
  return source.map((text, at) => (lines[at]?.length ? lines[at] : [{ text, kind: undefined }]));
}

addEventListener("message", async ({ data: job }: MessageEvent<Job>) => {
  const result: Result = { id: job.id, lines: await tokenize(job).catch(() => null) };
  postMessage(result);
});
