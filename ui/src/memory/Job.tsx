import type { MemoryJob, MemoryJobKind, MemoryJobStatus } from "@contracts";
import { call } from "../host";
import { Button, count, ErrorPanel, Glyph, type Look, Meter, moment, Path, plural, STATUS, Visible } from "../kit";
import { useAction, useFollow } from "../state";
import { Some } from "./lists";
import type { Home } from "./places";

const KINDS: Record<MemoryJobKind, string> = { add: "Add", refresh: "Refresh", embed: "Embed", reindex: "Rebuild" };

const LOOKS: Record<MemoryJobStatus, Look> = { ...STATUS, done: { ...STATUS.completed, word: "Done" } };

function progressOf({ status, phase, done, total, added, unchanged, removed }: MemoryJob) {
  const part = `${count(done)} of ${plural(total, phase === "reading" ? "file" : "passage")}`;
  if (status === "running") return `${phase === "reading" ? "Read" : "Embedded"} ${part}`;
  if (status !== "done") return `${LOOKS[status].word} at ${part}`;
  const sums = Object.entries({ added, unchanged, removed }).flatMap(([word, sum]) =>
    sum ? `${count(sum)} ${word}` : [],
  );
  return sums.join(", ") || "Done";
}

export function Job({ home, job: listed }: { home: Home; job: MemoryJob }) {
  const named = { workspace: home, job: listed.id };
  const followed = useFollow("memory.job.follow", listed.status === "running" ? named : null).item;
  const job = followed?.status === "running" ? followed : listed;
  const { status, paths, skipped, skipped_count } = job;
  const { run, busy, error } = useAction();
  const [words, command] =
    status === "running" ? (["Cancel", "memory.job.cancel"] as const) : (["Resume", "memory.job.resume"] as const);
  return (
    <div className="v memory-job sm">
      <div className="h wrap">
        <Glyph look={LOOKS[status]} />
        <b>{KINDS[job.kind]}</b>
        {paths[0] && <Path className="xs t2 memory-aside" path={paths[0]} />}
        {paths.length > 1 && <span className="t3">and {paths.length - 1} more</span>}
        <span className="t2">{progressOf(job)}</span>
        <code className="end xs t3">{moment(job.started_at)}</code>
        {status !== "done" && (
          <Button needs="control" disabled={busy} onClick={() => run(() => call(command, named))}>
            {words}
          </Button>
        )}
      </div>
      {status === "running" && <Meter calm share={job.total ? job.done / job.total : null} />}
      {skipped_count > 0 && (
        <details>
          <summary className="attention">{plural(skipped_count, "file")} skipped</summary>
          <Some label="Skipped files" items={skipped} atOnce={20}>
            {({ path, reason }) => (
              <li key={path} className="h">
                <Path className="xs" path={path} />
                <span className="cut t2" title={reason}>
                  <Visible text={reason} />
                </span>
              </li>
            )}
          </Some>
        </details>
      )}
      <ErrorPanel error={error ?? job.failure} safe="What has been indexed is kept." />
    </div>
  );
}
