// What a changed file holds, and what can be said of it without reading it.

import type { ApiError, Blob, ChangedFile, FileDiff, Hunk } from "@contracts";
import type { Line } from "./lines";

/** `lines` grows in steps: the start of a long diff, then all its hunks, then the whole text. */
export type Text = { kind: "text"; hunks: Hunk[]; lines: Line[]; read: "start" | "hunks" | "whole" };

export type Content =
  | Text
  | Exclude<FileDiff, { kind: "text" }>
  | { kind: "loading" | "same" | "too_long" }
  | { kind: "failed"; error: ApiError };

/** By `contentKey`. Blobs never change, so neither does an entry. */
export type Contents = ReadonlyMap<string, Content>;

export const MOST_CHANGED_LINES = 100_000;

const SUBMODULE = "160000";
const MODES: Record<string, string> = {
  "100644": "a plain file",
  "100755": "an executable",
  "120000": "a symbolic link",
  [SUBMODULE]: "a submodule",
};

/** A submodule's id names a commit of another repository. */
export const readable = (blob: Blob | null) => (blob && blob.mode !== SUBMODULE ? blob.id : null);

/** Remembered, since every layout looks up every file, and a new string must be hashed first. */
const keys = new WeakMap<ChangedFile, string>();

export function contentKey(file: ChangedFile): string {
  const known = keys.get(file);
  if (known) return known;
  const key = `${readable(file.old)}:${readable(file.new)}`;
  keys.set(file, key);
  return key;
}

const [SAME, TOO_LONG, LOADING] = [{ kind: "same" }, { kind: "too_long" }, { kind: "loading" }] as const;

/** The same object for as long as nothing has changed. */
export function contentOf(contents: Contents, file: ChangedFile): Content {
  if (readable(file.old) === readable(file.new)) return SAME;
  if (file.added + file.removed > MOST_CHANGED_LINES) return TOO_LONG;
  return contents.get(contentKey(file)) ?? LOADING;
}

/** What happened to the file apart from its lines. */
export function factsOf({ old, new: now, old_path }: ChangedFile): string[] {
  const facts: string[] = [];
  const mode = (blob: Blob) => MODES[blob.mode] ?? `mode ${blob.mode}`;
  if (old_path !== null) facts.push(`Renamed from ${old_path}${old?.id === now?.id ? ", with the same content" : ""}`);
  if (old && now && old.mode !== now.mode) facts.push(`Was ${mode(old)}, is now ${mode(now)}`);
  else if (!old && now && now.mode !== "100644") facts.push(`Added as ${mode(now)}`);
  else if (old && !now && old.mode !== "100644") facts.push(`Was ${mode(old)}`);
  else if (now?.mode === "120000") facts.push("A symbolic link: its text is where it points");
  const commits = [old, now].flatMap((blob) => (blob?.mode === SUBMODULE ? blob.id.slice(0, 12) : []));
  if (commits.length > 0) facts.push(`Submodule commit ${commits.join(" → ")}`);
  return facts;
}

/** Raster formats only: an SVG can carry script, and is shown as the text it is. */
export const isImage = (file: ChangedFile) => file.binary && /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(file.path);
