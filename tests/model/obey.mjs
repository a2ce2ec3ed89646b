// The tasks of `reeve runtime check` are plain sentences, meant for a real model. This reads them as one would.

const OPENING = "This is Reeve's conformance check.";

/** Sentences that it does not know need no tool. `earlier` is all that the user has said so far. */
const SENTENCES = [
  [/^- Run the shell command `(.+?)`/, (shell) => ({ shell })],
  [
    /^- Create the file `(.+?)` with the single line `(.+?)`/,
    (path, line) => ({ write: { path, content: `${line}\n` } }),
  ],
  [
    /^- Create the file `(.+?)` with the word that you were told/,
    (path, earlier) => ({
      write: { path, content: /Remember the word `(.+?)`/.exec(earlier.join())?.[1] ?? "forgotten" },
    }),
  ],
  [
    /^- Call the tool `(.+?)` with the outcome `(.+?)` and the summary `(.+?)`/,
    (tool, outcome, summary) => ({ tool, args: { outcome, summary } }),
  ],
];

/** The steps that a text asks for, if it is such a task. */
export function obey(text, earlier) {
  if (!text.includes(OPENING)) return undefined;
  return text.split("\n").flatMap((line) =>
    SENTENCES.flatMap(([pattern, step]) => {
      const match = pattern.exec(line);
      return match ? [step(...match.slice(1), earlier)] : [];
    }),
  );
}
