import type { MemoryPageDetail, PageLink } from "@contracts";
import { type ReactNode, useMemo, useState } from "react";
import { createPortal } from "react-dom";
import { Icon } from "../kit";
import { type Extension, Markdown } from "../transcript/Markdown";
import { type Home, homeOf, showPage } from "./places";
import { SourceDialog } from "./SourceDialog";
import { nameOf, wikilinks } from "./wikilinks";

/** A page's text: Markdown as in a transcript, whose wikilinks lead where the supervisor says that they do. */
export function Body({ home, detail: { page, links } }: { home: Home; detail: MemoryPageDetail }) {
  const extension = useMemo(
    (): Extension => ({
      plugin: wikilinks,
      components: {
        cite: ({ title = "", children }) => (
          <LinkTo home={home} link={links.find(({ name }) => nameOf(name) === nameOf(title))}>
            {children}
          </LinkTo>
        ),
      },
    }),
    [home, links],
  );
  return (
    <article aria-label="Text">
      <Markdown text={page.body} extension={extension} />
    </article>
  );
}

export function LinkTo({ home, link, children }: { home: Home; link: PageLink | undefined; children: ReactNode }) {
  const [reading, setReading] = useState(false);
  if (!link?.scope && !link?.source)
    return (
      <span className="unknown" title="No page has this name">
        {children}
      </span>
    );
  const { name, scope, source, stale } = link;
  return (
    <>
      <button
        type="button"
        className="link memory-link"
        onClick={() => (scope ? showPage(homeOf(home, scope), name) : setReading(true))}
      >
        {children}
        {stale && <Icon name="flag" tone="attention" small label="Stale" />}
      </button>
      {reading &&
        source &&
        createPortal(<SourceDialog home={home} path={source} onClose={() => setReading(false)} />, document.body)}
    </>
  );
}
