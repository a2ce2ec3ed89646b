import type { Citation, MemoryPageDetail, PageLink } from "@contracts";
import { useState } from "react";
import { Button, Facts, moment, Part, Path, Visible } from "../kit";
import { RunLink } from "../runs/RunLink";
import { LinkTo } from "./Body";
import { authorOf, KINDS, Marks, spanOf } from "./marks";
import type { Home } from "./places";
import { SourceDialog } from "./SourceDialog";

export function PageDetails({ home, detail: { page, links, backlinks } }: { home: Home; detail: MemoryPageDetail }) {
  const { provenance, expires_at } = page;
  return (
    <>
      <Part title="Provenance" note={provenance.author === "agent" && "an agent’s word"}>
        <Facts
          facts={{
            "Written by": authorOf(provenance),
            Run: provenance.operation && <RunLink id={provenance.operation} />,
            Written: <code>{moment(provenance.at)}</code>,
            Revision: <code>{page.revision}</code>,
            [page.expired ? "Expired" : "Expires"]: expires_at === null ? "Never" : <code>{moment(expires_at)}</code>,
          }}
        />
      </Part>
      <Part title="Page">
        <Facts
          facts={{
            Name: <code>{page.name}</code>,
            Kind: KINDS[page.kind],
            Tags: page.tags.length > 0 && <Visible text={page.tags.join(", ")} />,
            Scope: home ? "This workspace" : "Every workspace",
          }}
        />
      </Part>
      <Links title="Backlinks" none="No page links here." home={home} links={backlinks} />
      <Links title="Links" none="It links to nothing." home={home} links={links} />
    </>
  );
}

function Links({ title, none, home, links }: { title: string; none: string; home: Home; links: PageLink[] }) {
  return (
    <Part title={title} note={links.length || undefined}>
      {links.length === 0 && <p>{none}</p>}
      <ul className="v sm" aria-label={title}>
        {links.map((link) => (
          <li key={link.name}>
            <LinkTo home={home} link={link}>
              <Visible text={link.title || link.name} />
            </LinkTo>
          </li>
        ))}
      </ul>
    </Part>
  );
}

export function Citations({ home, citations }: { home: Home; citations: Citation[] }) {
  const [open, setOpen] = useState<Citation | null>(null);
  return (
    <section className="v" aria-label="Citations">
      <h2 className="h">
        Citations <span className="sm t3">{citations.length > 0 && "the lines as they were when cited"}</span>
      </h2>
      {citations.length === 0 && (
        <p className="sm t2">It cites nothing, so Reeve cannot tell when it stops being true.</p>
      )}
      {citations.map((citation) => (
        <figure key={spanOf(citation)} className="memory-citation">
          <figcaption className="h sm">
            <Path path={spanOf(citation)} />
            <Marks page={citation} />
            {citation.kind === "source" ? (
              <Button variant="quiet" className="end" onClick={() => setOpen(citation)}>
                Show the snapshot
              </Button>
            ) : (
              <span className="end t3">
                {citation.stale ? "Changed on" : "Unchanged on"} <Visible text={citation.branch ?? "its branch"} />
              </span>
            )}
          </figcaption>
          <pre className="block">
            <Visible text={citation.quote} />
          </pre>
        </figure>
      ))}
      {open && <SourceDialog home={home} path={open.path} span={open} onClose={() => setOpen(null)} />}
    </section>
  );
}
