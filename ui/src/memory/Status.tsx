import type { ApiError, MemoryStatus } from "@contracts";
import { useState } from "react";
import { call, copyText } from "../host";
import { Button, count, ErrorPanel, Facts, Icon, Part, Path } from "../kit";
import { announce, type Query, useAction } from "../state";
import { Job } from "./Job";
import { Unread } from "./lists";
import type { Home } from "./places";

export function Status({ home, status }: { home: Home; status: Query<MemoryStatus> }) {
  // A damaged index fails the status, and that is when it has to be rebuilt.
  if (!status.data)
    return (
      <>
        <Part>
          <Unread query={status} />
        </Part>
        {status.error && <Derived home={home} tree={null} />}
      </>
    );
  const { pages, sources, passages, embedded, embeddings, reranker, tree, jobs } = status.data;
  const running = jobs.find((job) => job.status === "running");
  return (
    <>
      <Part>
        <p>
          {home
            ? "What agents learned here and what you wrote, each with its source. Runs start with the part that bears on them."
            : "Searched from every workspace. Only you write here."}
        </p>
        <Facts
          facts={{
            Pages: <code>{count(pages)}</code>,
            Sources: <code>{count(sources)}</code>,
            Passages: <code>{count(passages)}</code>,
            Search: embeddings ? `By words and meaning${reranker ? ", reranked" : ""}` : "By words alone",
            Vectors: embeddings && embedded < passages && <code>{`${count(embedded)} of ${count(passages)}`}</code>,
          }}
        />
      </Part>
      {running && (
        <Part title="Indexing">
          <Job key={running.id} home={home} job={running} />
        </Part>
      )}
      <Derived home={home} tree={tree} />
    </>
  );
}

function Derived({ home, tree }: { home: Home; tree: string | null }) {
  const { run, busy, error } = useAction();
  const [faults, setFaults] = useState<ApiError[]>();
  const reindex = async () => {
    await call("memory.reindex", { workspace: home });
    setFaults(undefined);
    announce("Rebuilding the index");
  };
  return (
    <Part title="Derived files">
      <p>The index and a Markdown copy for reading are made from the pages and sources, and can be made again.</p>
      {tree && (
        <button
          type="button"
          className="h memory-path"
          onClick={() => run(() => copyText(tree).then(() => announce("Copied the folder’s path")))}
        >
          <span className="unseen">Copy the path</span>
          <Path path={tree} />
        </button>
      )}
      <div className="h tight">
        <Button
          needs="read"
          disabled={busy}
          onClick={() => run(() => call("memory.verify", { workspace: home }).then(setFaults))}
        >
          Verify
        </Button>
        <Button needs="control" disabled={busy} onClick={() => run(reindex)}>
          Rebuild
        </Button>
      </div>
      {faults?.length === 0 && (
        <p className="h tight" role="status">
          <Icon name="passed" tone="pass" /> Everything matches.
        </p>
      )}
      {faults?.map((fault, at) => (
        <ErrorPanel key={at} error={fault} />
      ))}
      <ErrorPanel error={error} />
    </Part>
  );
}
