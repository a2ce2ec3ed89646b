import type { Status } from "@contracts";
import { useRef, useState } from "react";
import { newRun } from "../home/Composer";
import { Button, Empty, ErrorPanel, Page, Scroll, Segments, Select, useKeys } from "../kit";
import { useQuery, useScope, useStore } from "../state";
import { RunTable, ScopeSwitch } from "./RunTable";

const FILTERS = {
  All: null,
  Working: ["queued", "running", "verifying", "landing"],
  Waiting: ["blocked", "review", "interrupted", "paused"],
  Proposed: ["proposed"],
  Done: ["landed", "completed"],
  Stopped: ["failed", "cancelled"],
  Archived: null,
} satisfies Record<string, Status[] | null>;

type Filter = keyof typeof FILTERS;

const PAGE = 50;

export function RunsScreen() {
  const [search, setSearch] = useState("");
  const [filter, setFilter] = useState<Filter>("All");
  const [profile, setProfile] = useState("");
  const profiles = useStore((state) => state.profiles);
  const field = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => field.current?.focus() });
  const wanted = {
    workspace: useScope(),
    profile: profile || null,
    statuses: FILTERS[filter],
    search: search.trim() || null,
    // Landed runs are archived as a matter of course, and stay in the history. An archived one waits for nobody.
    archived: filter === "Archived" || (filter === "Waiting" ? false : null),
  };
  const clear = () => {
    setSearch("");
    setFilter("All");
    setProfile("");
  };

  // For each page after the first, the run that it comes after. A new question starts from the newest again.
  const question = JSON.stringify(wanted);
  const [paged, setPaged] = useState({ question, after: [] as string[] });
  const after = paged.question === question ? paged.after : [];
  const operations = useStore((state) => state.operations);
  const version = [...operations.values()].map(({ status, archived }) => status + !archived).join();
  const {
    latest: data,
    error,
    reload,
  } = useQuery("operation.list", { ...wanted, before: after.at(-1), limit: PAGE + 1 }, version);
  const runs = (data ?? []).slice(0, PAGE).map((run) => operations.get(run.id) ?? run);
  const last = data && data.length > PAGE ? runs.at(-1) : undefined;

  return (
    <Page title="Runs" header={<ScopeSwitch />}>
      <search className="filters h wrap">
        <input
          ref={field}
          className="field"
          type="search"
          aria-label="Search runs"
          placeholder="Search objectives, branches and ids"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <Segments
          label="State"
          value={filter}
          options={(Object.keys(FILTERS) as Filter[]).map((name) => [name, name])}
          onChange={setFilter}
        />
        <Select
          className="end"
          label="Agent"
          value={profile}
          options={[["", "Every agent"], ...profiles.map(({ name }) => [name, name] as const)]}
          onChange={setProfile}
        />
      </search>
      {data?.length === 0 && after.length === 0 ? (
        wanted.search || wanted.profile || filter !== "All" ? (
          <Empty says="No run matches.">
            <Button onClick={clear}>Clear the filters</Button>
          </Empty>
        ) : (
          <Empty says="No run has been started here yet.">
            <Button hint="mod+n" onClick={newRun}>
              New run
            </Button>
          </Empty>
        )
      ) : (
        <Scroll key={after.at(-1)} className="padded">
          <ErrorPanel error={error}>
            <Button onClick={reload}>Try again</Button>
          </ErrorPanel>
          <RunTable label="Runs" runs={runs} keyed beneath="all" />
        </Scroll>
      )}
      {(last || after.length > 0) && (
        <nav className="foot h right" aria-label="Pages">
          <span className="sm t3">Page {after.length + 1}</span>
          <Button
            keys="h"
            disabled={after.length === 0}
            onClick={() => setPaged({ question, after: after.slice(0, -1) })}
          >
            Newer
          </Button>
          <Button keys="l" disabled={!last} onClick={() => last && setPaged({ question, after: [...after, last.id] })}>
            Older
          </Button>
        </nav>
      )}
    </Page>
  );
}
