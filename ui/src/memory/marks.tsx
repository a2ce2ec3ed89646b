import type { Citation, MemoryPage, PageKind, Provenance } from "@contracts";
import { Icon, type Look, Path, StateTag, Visible } from "../kit";
import { useStore } from "../state";
import { type Home, showPage } from "./places";
import "./memory.css";

export const KINDS: Record<PageKind, string> = {
  note: "Note",
  lesson: "Lesson",
  decision: "Decision",
  convention: "Convention",
  procedure: "Procedure",
  measured: "Measured",
  summary: "Summary",
};

const STALE: Look = { icon: "flag", tone: "attention", word: "Stale" };
const EXPIRED: Look = { icon: "clock", tone: "t3", word: "Expired" };
const PINNED: Look = { icon: "pin", tone: "t2", word: "Pinned" };

/** What goes beside a page's title, wherever that is shown. */
export function Marks({ page }: { page: Partial<Pick<MemoryPage, "stale" | "expired" | "pinned">> }) {
  return (
    <>
      {page.stale && <StateTag look={STALE} />}
      {page.expired && <StateTag look={EXPIRED} />}
      {page.pinned && <StateTag look={PINNED} />}
    </>
  );
}

export const spanOf = ({ path, start, end }: Pick<Citation, "path" | "start" | "end">) =>
  start === end ? `${path}:${start}` : `${path}:${start}-${end}`;

export const authorOf = ({ author, profile }: Provenance) =>
  ({ person: "You", agent: profile ?? "An agent", reeve: "Reeve" })[author];

/** A page by its title. A torn-off window shows only its own run, so there it is no link. */
export function PageName({ home, name, title }: { home: Home; name: string; title: string }) {
  const main = useStore(({ view }) => view.kind === "main");
  const words = <Visible text={title} />;
  return main ? (
    <button type="button" className="cut memory-name" data-stop title={title} onClick={() => showPage(home, name)}>
      {words}
    </button>
  ) : (
    <b className="cut">{words}</b>
  );
}

export function Cited({ citations }: { citations: Citation[] }) {
  return citations.map((citation) => (
    <span key={spanOf(citation)} className={`h tight ${citation.stale ? "attention" : "t3"}`}>
      {citation.stale && <Icon name="flag" tone="attention" small label="Changed" />}
      <Path className="xs" path={spanOf(citation)} />
    </span>
  ));
}
