// A page as its editor holds it.

import type { CitedSpan, MemoryPage, PageKind } from "@contracts";
import { spanOf } from "./marks";
import type { Home } from "./places";

export type Form = {
  /** The key of its unsaved edits: of a stored page its scope and name, and of a new one its title. */
  name: string;
  /** Null until it has been saved. */
  page: string | null;
  revision: number;
  title: string;
  kind: PageKind;
  tags: string;
  body: string;
  citations: string;
  /** As they were when the editing began. A stored page's follow their lines meanwhile. */
  cited: string;
};

export const BLANK: Form = {
  name: "",
  page: null,
  revision: 0,
  title: "",
  kind: "note",
  tags: "",
  body: "",
  citations: "",
  cited: "",
};

export const formOf = (home: Home, { name, revision, title, kind, tags, body, citations }: MemoryPage): Form => ({
  name: `${home}/${name}`,
  page: name,
  revision,
  title,
  kind,
  tags: tags.join(", "),
  body,
  citations: citations.map(spanOf).join("\n"),
  cited: citations.map(spanOf).join("\n"),
});

/** One a line. `unread` is the first line that is no span. */
export function readSpans(text: string): { spans: CitedSpan[]; unread?: string } {
  const spans = [];
  for (const line of text.split("\n").flatMap((each) => each.trim() || [])) {
    const [, path, start, end = start] = /^(.+):([1-9]\d{0,8})(?:-([1-9]\d{0,8}))?$/.exec(line) ?? [];
    if (!path || Number(end) < Number(start)) return { spans, unread: line };
    spans.push({ path, start: Number(start), end: Number(end) });
  }
  return { spans };
}
