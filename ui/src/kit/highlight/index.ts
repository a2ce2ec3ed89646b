import { useEffect, useState } from "react";
import { type Language, languageOf } from "./languages";

/** Draw it with the class `tok-${kind}`. */
export type Token = { text: string; kind: "keyword" | "string" | "comment" | undefined };
export type Job = { id: number; code: string; language: Language };
export type Result = { id: number; lines: Token[][] | null };

const MAX_CHARS = 200_000;
/** A worker that is silent this long with work to do is stuck in a pattern. */
const STUCK_MS = 20_000;
/** One that is idle this long gives its memory back. */
const IDLE_MS = 120_000;

const waiting = new Map<number, (lines: Result["lines"]) => void>();
let worker: Worker | undefined;
let quiet: ReturnType<typeof setTimeout> | undefined;
let jobs = 0;

function retire() {
  worker?.terminate();
  worker = undefined;
  for (const resolve of waiting.values()) resolve(null);
  waiting.clear();
}

function expectSign() {
  clearTimeout(quiet);
  quiet = setTimeout(retire, waiting.size > 0 ? STUCK_MS : IDLE_MS);
}

function start() {
  const started = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  started.onerror = retire;
  started.onmessage = ({ data }: MessageEvent<Result>) => {
    waiting.get(data.id)?.(data.lines);
    waiting.delete(data.id);
    expectSign();
  };
  return started;
}

/**
 * The tokens of each line, without line endings (CRLF too). `name` is a path or a language.
 * Null means plain text: the language is unknown, or the code is too long.
 */
export function highlight(code: string, name: string): Promise<Token[][] | null> {
  const language = languageOf(name);
  if (!language || code.length > MAX_CHARS) return Promise.resolve(null);
  worker ??= start();
  const job: Job = { id: jobs++, code, language };
  worker.postMessage(job);
  return new Promise((resolve) => {
    waiting.set(job.id, resolve);
    if (waiting.size === 1) expectSign();
  });
}

/** Code that is still being written waits until it has settled. */
const SETTLE_MS = 60;

export function useHighlight(code: string, name: string): Token[][] | null {
  const [done, setDone] = useState<{ code: string; lines: Result["lines"] }>();
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(
      () => highlight(code, name).then((lines) => wanted && setDone({ code, lines })),
      SETTLE_MS,
    );
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [code, name]);
  return done?.code === code ? done.lines : null;
}
