import { useState } from "react";
import { call, pickFolder } from "../host";
import { Button, Confirm, count, ErrorPanel, Icon, moment, onKeys, Path, plural, Scroll, visible } from "../kit";
import { announce, HOST, useAction } from "../state";
import { Job } from "./Job";
import { Some, type TabProps, Unread } from "./lists";
import type { Home } from "./places";
import { useMemory } from "./query";
import { SourceDialog } from "./SourceDialog";

export function Sources({ home, status }: TabProps) {
  const [filter, setFilter] = useState("");
  const query = useMemory("memory.sources", { workspace: home, filter: filter.trim() || null });
  const sources = query.latest ?? [];
  const { watched = [], jobs = [], sources: total = 0 } = status ?? {};
  return (
    <Scroll className="padded v memory-stack">
      <Add home={home} />
      {watched.length > 0 && <h2>Kept current</h2>}
      <Some label="Watched folders" items={watched}>
        {(path) => <Source key={path} home={home} path={path} />}
      </Some>
      {jobs.length > 0 && <h2>Indexing</h2>}
      <Some label="Indexing" className="v" items={jobs} atOnce={3}>
        {(job) => (
          <li key={job.id}>
            <Job home={home} job={job} />
          </li>
        )}
      </Some>
      {total > 0 && (
        <div className="h">
          <h2>Sources</h2>
          <span className="t3">
            {sources.length < total && `${count(sources.length)} of `}
            {count(total)}
          </span>
          <input
            className="field end"
            type="search"
            aria-label="Filter by path"
            placeholder="Filter by path"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
        </div>
      )}
      <Unread query={query} />
      <Some label="Sources" items={sources}>
        {({ path, at }) => <Source key={path} home={home} path={path} at={at} />}
      </Some>
    </Scroll>
  );
}

function Add({ home }: { home: Home }) {
  const [path, setPath] = useState("");
  const [watch, setWatch] = useState(true);
  const { run, busy, error } = useAction();
  const ready = !!path.trim() && !busy;
  const add = () =>
    run(() => call("memory.add", { workspace: home, paths: [path.trim()], watch }).then(() => setPath("")));
  return (
    <section className="v" aria-label="Add sources">
      <div className="h wrap">
        <input
          className="field grow"
          aria-label="Path to add"
          placeholder={`The whole path of a file, a folder or an Obsidian vault${HOST ? ` on ${HOST}` : ""}`}
          spellCheck={false}
          value={path}
          onChange={({ target }) => setPath(target.value)}
          onKeyDown={onKeys({ enter: ready && add })}
        />
        {!HOST && (
          <Button icon="folder" onClick={() => run(async () => setPath((await pickFolder()) ?? path))}>
            Choose…
          </Button>
        )}
        <label className="h tight sm">
          <input type="checkbox" checked={watch} onChange={({ target }) => setWatch(target.checked)} />
          Keep current
        </label>
        <Button variant="primary" needs="admin" disabled={!ready} onClick={add}>
          Add
        </Button>
      </div>
      <p className="sm t3">
        Reeve keeps a snapshot of each text file. It honours ignore rules, and scans for secrets first.
      </p>
      <ErrorPanel error={error} />
    </section>
  );
}

/** With no time of a snapshot, it is a path that is watched. */
function Source({ home, path, at }: { home: Home; path: string; at?: number }) {
  const [doing, setDoing] = useState<"read" | "forget" | null>(null);
  const close = () => setDoing(null);
  const forget = async () =>
    announce(`Forgot ${plural(await call("memory.forget", { workspace: home, path }), "source")}`);
  return (
    <li>
      <div className="h">
        <Icon name={at ? "file" : "folder"} tone="t3" />
        {at ? (
          <button type="button" className="h memory-name" data-stop onClick={() => setDoing("read")}>
            <Path path={path} />
          </button>
        ) : (
          <Path path={path} />
        )}
        <code className="end xs t3">{at && moment(at)}</code>
        <Button variant="quiet" aria-label={`Forget ${visible(path)}`} needs="admin" onClick={() => setDoing("forget")}>
          Forget
        </Button>
      </div>
      {doing === "read" && <SourceDialog home={home} path={path} onClose={close} />}
      {doing === "forget" && (
        <Confirm
          boxed
          says={`Take it out of memory${at ? "" : ", with all that is in it"}? Nothing is deleted from the disk.`}
          yes="Forget it"
          no="Keep it"
          act={forget}
          onClose={close}
        />
      )}
    </li>
  );
}
