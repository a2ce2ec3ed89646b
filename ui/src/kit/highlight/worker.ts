// Grammars are regular expressions run over other people's text, so they run off the window's thread.

import { createHighlighterCoreSync, type LanguageInput } from "shiki/core";
import { createJavaScriptRegexEngine, defaultJavaScriptRegexConstructor } from "shiki/engine/javascript";
import type { Job, Result, Token } from "./index";
import type { Language } from "./languages";

const GRAMMARS: Record<Language, LanguageInput> = {
  c: () => import("shiki/langs/c.mjs"),
  cpp: () => import("shiki/langs/cpp.mjs"),
  csharp: () => import("shiki/langs/csharp.mjs"),
  css: () => import("shiki/langs/css.mjs"),
  dockerfile: () => import("shiki/langs/dockerfile.mjs"),
  elixir: () => import("shiki/langs/elixir.mjs"),
  go: () => import("shiki/langs/go.mjs"),
  html: () => import("shiki/langs/html.mjs"),
  ini: () => import("shiki/langs/ini.mjs"),
  java: () => import("shiki/langs/java.mjs"),
  json: () => import("shiki/langs/json.mjs"),
  kotlin: () => import("shiki/langs/kotlin.mjs"),
  lua: () => import("shiki/langs/lua.mjs"),
  make: () => import("shiki/langs/make.mjs"),
  markdown: () => import("shiki/langs/markdown.mjs"),
  php: () => import("shiki/langs/php.mjs"),
  python: () => import("shiki/langs/python.mjs"),
  ruby: () => import("shiki/langs/ruby.mjs"),
  rust: () => import("shiki/langs/rust.mjs"),
  scss: () => import("shiki/langs/scss.mjs"),
  shellscript: () => import("shiki/langs/shellscript.mjs"),
  sql: () => import("shiki/langs/sql.mjs"),
  swift: () => import("shiki/langs/swift.mjs"),
  toml: () => import("shiki/langs/toml.mjs"),
  tsx: () => import("shiki/langs/tsx.mjs"),
  typescript: () => import("shiki/langs/typescript.mjs"),
  xml: () => import("shiki/langs/xml.mjs"),
  yaml: () => import("shiki/langs/yaml.mjs"),
  zig: () => import("shiki/langs/zig.mjs"),
};

/** The theme's colours only tell the kinds apart; CSS draws them. */
const KINDS: Record<string, Token["kind"]> = { "#000001": "keyword", "#000002": "string", "#000003": "comment" };

/** WebKit anchors a whole pattern that starts with `(^ +)?`, and so misses every comment after code. */
const regexConstructor = (pattern: string) =>
  defaultJavaScriptRegexConstructor(pattern.replace(/(?<!\\)(\((?:\?:)?\^[^()|]*\))\?/g, "(?:$1|)"));

const shiki = createHighlighterCoreSync({
  engine: createJavaScriptRegexEngine({ forgiving: true, regexConstructor }),
  langs: [],
  themes: [
    {
      name: "kinds",
      settings: [
        { settings: { foreground: "#000000" } },
        {
          scope: ["keyword", "storage", "constant.language", "entity.name.tag", "markup.heading"],
          settings: { foreground: "#000001" },
        },
        { scope: ["keyword.operator", "storage.type.function.arrow"], settings: { foreground: "#000000" } },
        { scope: ["string", "constant.numeric", "markup.inline.raw"], settings: { foreground: "#000002" } },
        { scope: ["comment"], settings: { foreground: "#000003" } },
      ],
    },
  ],
});

async function tokenize({ code, language }: Job): Promise<Token[][]> {
  await shiki.loadLanguage(GRAMMARS[language]);
  // A grammar compiles during its first line, which a time limit would cut short and colour wrongly.
  const limits = { tokenizeMaxLineLength: 1000, tokenizeTimeLimit: 0 };
  const lines = shiki.codeToTokensBase(code, { lang: language, theme: "kinds", ...limits });
  return lines.map((line) => line.map(({ content, color }) => ({ text: content, kind: KINDS[color ?? ""] })));
}

addEventListener("message", async ({ data: job }: MessageEvent<Job>) => {
  const result: Result = { id: job.id, lines: await tokenize(job).catch(() => null) };
  postMessage(result);
});
