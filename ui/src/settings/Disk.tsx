import type { Cleanup, DiskReport } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, bytes, ErrorPanel, Field, Glyph, Meter, plural, STATUS, Words } from "../kit";
import { archive, canArchive } from "../runs/actions";
import { go, useAction, useQuery } from "../state";
import { AmountRow } from "./Limits";
import { LimitsForm } from "./LimitsForm";

const RUNS_SHOWN = 10;

export function Disk() {
  return (
    <>
      <DiskUse />
      <Storage />
    </>
  );
}

function DiskUse() {
  const { data, error: unread, loading, reload } = useQuery("disk.get", {});
  const { run, busy, error, clear } = useAction();
  const [cleaned, setCleaned] = useState<Cleanup>();
  const [all, showAll] = useState(false);
  const act = (work: () => Promise<unknown>) => () => run(work).then(reload);
  return (
    <section className="v" aria-label="Disk use">
      <div className="h wrap">
        <h2 className="subject">Disk use</h2>
        {data && (
          <span className="sm t2">
            <code>{bytes(data.total)}</code>, with <code>{bytes(data.free)}</code> free
          </span>
        )}
        <Button className="end" variant="quiet" needs="read" disabled={loading} onClick={reload}>
          {loading ? "Measuring…" : "Measure again"}
        </Button>
        <Button needs="control" disabled={busy} onClick={act(async () => setCleaned(await call("disk.clean", {})))}>
          Clean up
        </Button>
      </div>
      <p className="sm t2">
        Cleaning up archives every landed or completed run and drops what has expired. An archive keeps what existed
        only in the worktree, and can be restored.
      </p>
      <ErrorPanel error={unread} />
      <ErrorPanel error={error} onDismiss={clear} />
      {cleaned && (
        <div className="sm" role="status">
          <b>
            {cleaned.archived.length > 0 ? `Archived ${plural(cleaned.archived.length, "run")}.` : "No run was due."}
          </b>
          {cleaned.kept.map((why, at) => (
            <p key={at} className="prose t2">
              <Words text={why} />
            </p>
          ))}
        </div>
      )}
      {data && <Shares report={data} />}
      {!!data?.runs.length && (
        <table className="figures" aria-label="Runs by size">
          <thead>
            <tr>
              <th>Largest runs</th>
              <th>Worktree</th>
              <th>The rest</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {data.runs.slice(0, all ? undefined : RUNS_SHOWN).map((each) => (
              <tr key={each.operation}>
                <th scope="row">
                  <span className="h">
                    <Glyph look={STATUS[each.status]} />
                    <button
                      type="button"
                      className="cut"
                      onClick={() => go({ screen: "run", operation: each.operation })}
                    >
                      {each.title}
                    </button>
                  </span>
                </th>
                <td>{each.archived ? <span className="t3">archived</span> : <code>{bytes(each.worktree)}</code>}</td>
                <td>
                  <code>{bytes(each.other)}</code>
                </td>
                <td>
                  {canArchive(each) && each.status !== "paused" && (
                    <Button
                      variant="quiet"
                      aria-label={`Archive ${each.title}`}
                      needs="control"
                      disabled={busy}
                      onClick={act(() => archive(each.operation))}
                    >
                      Archive
                    </Button>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {data && data.runs.length > RUNS_SHOWN && (
        <div className="h">
          <Button variant="quiet" onClick={() => showAll(!all)}>
            {all ? "Show the largest" : `Show all ${data.runs.length}`}
          </Button>
        </div>
      )}
    </section>
  );
}

function Shares({ report }: { report: DiskReport }) {
  const shares = {
    Runs: report.runs_total,
    "Spare and gate checkouts": report.temporary,
    "Project memory": report.memory,
    "Output and attachments": report.artifacts,
    Database: report.database,
    Backups: report.backups,
    Logs: report.logs,
  };
  return (
    <ul className="shares">
      {Object.entries(shares).map(([name, size]) => (
        <li key={name} className="gauge">
          <div className="h">
            <span className="cut t2">{name}</span>
            <code className="end xs">{bytes(size)}</code>
          </div>
          <Meter calm share={size / Math.max(1, report.total)} />
        </li>
      ))}
    </ul>
  );
}

function Storage() {
  return (
    <LimitsForm table="storage" title="Storage" says="What Reeve keeps, and for how long.">
      {(now, edit) => (
        <div className="form wide">
          <AmountRow
            label="Archive after"
            help="Landed and completed runs only."
            placeholder="Never"
            measure="time"
            value={now.archive_after_ms}
            onChange={(after) => edit({ ...now, archive_after_ms: after })}
          />
          <AmountRow
            required
            label="Largest new file"
            help="A checkpoint leaves out a larger one, and the review says so."
            measure="memory"
            value={now.max_file_bytes}
            onChange={(most) => edit({ ...now, max_file_bytes: most ?? Number.NaN })}
          />
          <AmountRow
            required
            label="Checkpoints a run"
            help="Older ones expire."
            measure="processes"
            value={now.max_checkpoints}
            onChange={(most) => edit({ ...now, max_checkpoints: most ?? Number.NaN })}
          />
          <AmountRow
            required
            label="Output and attachments"
            help="Of all runs together. The oldest expire."
            measure="memory"
            value={now.max_artifacts_bytes}
            onChange={(most) => edit({ ...now, max_artifacts_bytes: most ?? Number.NaN })}
          />
          <Field label="Spare worktrees">
            {(id) => (
              <span className="h t2">
                <input
                  id={id}
                  type="checkbox"
                  checked={now.spare_worktrees}
                  onChange={({ target }) => edit({ ...now, spare_worktrees: target.checked })}
                />
                <span className="prose">Keep a checkout of each large repository ready for its next run</span>
              </span>
            )}
          </Field>
        </div>
      )}
    </LimitsForm>
  );
}
