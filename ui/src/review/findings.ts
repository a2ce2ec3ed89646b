import type { ChangedFile, Finding } from "@contracts";
import { type Line, type LineRef, locate } from "./lines";

const squeezed = (text: string) => text.replace(/\s/g, "");

function quotes(evidence: string | null, line: Line | undefined) {
  const [quoted, code] = [squeezed(evidence ?? ""), squeezed(line?.text ?? "")];
  return !!quoted && !!code && (code.startsWith(quoted) || quoted.startsWith(code));
}

/** A finding about code that has gone counts lines in the old file. Its rule says so, or else the code that it quotes. */
export function lineOfFinding(
  { rule, line, evidence }: Finding,
  file: ChangedFile | undefined,
  lines: Line[],
): LineRef | undefined {
  if (!line) return undefined;
  const before = locate(lines, { side: "old", line });
  const quotesOld =
    before?.kind === "removed" && quotes(evidence, before) && !quotes(evidence, locate(lines, { side: "new", line }));
  return { side: (file && !file.new) || rule.endsWith("_removed") || quotesOld ? "old" : "new", line };
}
