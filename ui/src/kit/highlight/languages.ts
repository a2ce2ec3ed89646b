/** Each grammar, with the other names and the file extensions that mean it. */
const NAMES = {
  c: "h",
  cpp: "c++ cc cxx hpp hh",
  csharp: "cs c#",
  css: "",
  dockerfile: "docker",
  elixir: "ex exs",
  go: "golang",
  html: "htm vue svelte",
  ini: "cfg conf",
  java: "",
  json: "jsonc jsonl",
  kotlin: "kt kts",
  lua: "",
  make: "makefile mk",
  markdown: "md",
  php: "",
  python: "py pyi",
  ruby: "rb gemfile",
  rust: "rs",
  scss: "",
  shellscript: "sh bash zsh shell",
  sql: "",
  swift: "",
  toml: "",
  tsx: "jsx js javascript mjs cjs",
  typescript: "ts mts cts",
  xml: "svg",
  yaml: "yml",
};

export type Language = keyof typeof NAMES;

const BY_NAME = new Map(
  Object.entries(NAMES).flatMap(([language, names]) =>
    `${language} ${names}`
      .trim()
      .split(" ")
      .map((name) => [name, language as Language]),
  ),
);

/** From a path, or from the name on a Markdown code fence. */
export const languageOf = (name: string): Language | undefined =>
  BY_NAME.get(name.toLowerCase().split(/[./]/).at(-1) ?? "");
