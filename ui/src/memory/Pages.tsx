import type { MemoryPage } from "@contracts";
import { useEffect, useRef, useState } from "react";
import { Button, Empty, moment, onKeys, plural, Scroll, Select, useKeys, Visible, Words } from "../kit";
import { Hit } from "./Hit";
import { Some, type TabProps, Unread } from "./lists";
import { ModelOffer } from "./ModelOffer";
import { authorOf, KINDS, Marks, PageName } from "./marks";
import { type Home, showTab, useBrowsing } from "./places";
import { useMemory } from "./query";

/** A search may run a model, so it waits for a pause in the typing. */
const PAUSE_MS = 200;
const HITS = 20;

export function Pages({ home, status }: TabProps) {
  const typed = useBrowsing(({ query }) => query);
  const [query, setQuery] = useState(typed.trim());
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const [kind, setKind] = useState("");
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.focus() });
  const toResults = () => document.querySelector<HTMLElement>(".centre [data-stop]")?.focus();
  return (
    <>
      <search className="filters memory-search h">
        <input
          ref={field}
          className="field"
          type="search"
          aria-label="Search memory"
          placeholder="Search pages and sources: a question, words or an identifier"
          value={typed}
          onChange={({ target }) => useBrowsing.setState({ query: target.value })}
          onKeyDown={onKeys({ arrowdown: toResults })}
        />
        {!query && (
          <Select
            className="end"
            label="Kind"
            value={kind}
            options={[["", "Every kind"], ...Object.entries(KINDS)]}
            onChange={setKind}
          />
        )}
      </search>
      {query ? (
        <Results home={home} query={query} lexical={status?.embeddings === false} />
      ) : (
        <All home={home} kind={kind} />
      )}
    </>
  );
}

function Results({ home, query, lexical }: { home: Home; query: string; lexical: boolean }) {
  const search = useMemory("memory.search", { workspace: home, query, limit: HITS });
  const results = search.latest;
  return (
    <Scroll className="padded v memory-stack">
      <Unread query={search} />
      {lexical && <ModelOffer />}
      {results && (
        <p className="sm t3 prose" role="status">
          {results.hits.length === 0 ? "Nothing matches" : plural(results.hits.length, "hit")}, by{" "}
          {results.semantic ? "words and meaning" : "words alone"}
          {results.reranked && ", reranked"}. {!lexical && <Words text={results.notes.join(" ")} />}
        </p>
      )}
      <Some label="Hits" className="memory-hits" items={results?.hits ?? []}>
        {(hit) => <Hit key={`${hit.scope} ${hit.page} ${hit.path} ${hit.start} ${hit.end}`} home={home} hit={hit} />}
      </Some>
    </Scroll>
  );
}

function All({ home, kind }: { home: Home; kind: string }) {
  const query = useMemory("memory.pages", { workspace: home });
  const pages = (query.data ?? [])
    .filter((page) => !kind || page.kind === kind)
    .sort((a, b) => +b.pinned - +a.pinned || b.provenance.at - a.provenance.at);
  if (query.data && pages.length === 0)
    return query.data.length > 0 ? (
      <Empty says="No page is of that kind." />
    ) : (
      <Empty says="No page yet. Agents propose them as they work, and you can write one or add your own notes.">
        <Button onClick={() => showTab("sources")}>Add sources</Button>
      </Empty>
    );
  return (
    <Scroll className="padded">
      <Unread query={query} />
      <Some label="Pages" items={pages}>
        {(page) => <Row key={page.name} home={home} page={page} />}
      </Some>
    </Scroll>
  );
}

function Row({ home, page }: { home: Home; page: MemoryPage }) {
  return (
    <li className="h whole">
      <span className="t2 memory-kind">{KINDS[page.kind]}</span>
      <PageName home={home} name={page.name} title={page.title} />
      <Marks page={page} />
      <span className="cut t3 memory-aside">
        <Visible text={page.tags.map((tag) => `#${tag}`).join(" ")} />
      </span>
      <span className="end t2 roomy">{authorOf(page.provenance)}</span>
      <code className="xs t3 roomy">{moment(page.provenance.at)}</code>
    </li>
  );
}
