import type { Damage, JournalReport } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, count, ErrorPanel, Icon, moment, plural, Words } from "../kit";
import { useAction } from "../state";

const DAMAGE: Record<Damage, string> = {
  edited: "Edited",
  removed: "Removed",
  reordered: "Reordered",
  cut_tail: "Cut short",
  no_head: "No head",
  corrupt: "Corrupt",
};

export function Journal() {
  const [found, setFound] = useState<{ report: JournalReport; at: number }>();
  const { run, busy, error } = useAction();
  const verify = async () => {
    setFound(undefined);
    setFound({ report: await call("journal.verify", {}), at: Date.now() });
  };
  return (
    <section className="v" aria-label="Journal">
      <div className="h">
        <h2 className="subject">Journal</h2>
        <Button className="end" keys="v" needs="read" disabled={busy} onClick={() => run(verify)}>
          {busy ? "Verifying…" : "Verify the journal"}
        </Button>
      </div>
      <p className="sm t2">
        Everything Reeve decides is an event in a chain of hashes. Verifying finds one that was edited, removed or
        reordered, and an end that was cut off.
      </p>
      <ErrorPanel error={error} />
      <div role="status">{found && <Result {...found} />}</div>
    </section>
  );
}

function Result({ report: { intact, events, head, problems }, at }: { report: JournalReport; at: number }) {
  return (
    <div className={`problem ${intact ? "intact" : ""}`}>
      <Icon name={intact ? "passed" : "failed"} tone={intact ? "pass" : "fail"} />
      <div className="v">
        <b>{intact ? "The journal is intact" : "The journal is damaged"}</b>
        <p className="t2">
          {plural(events, "event")} checked at {moment(at)}.{" "}
          {events > 0 && (
            <>
              The last has the hash <code title={head}>{head.slice(0, 12)}</code>.
            </>
          )}
        </p>
        {problems.map(({ kind, seq, message }, place) => (
          <p key={place} className="t2">
            <b>
              {DAMAGE[kind] ?? kind}, event {count(seq)}.
            </b>{" "}
            <Words text={message} />
          </p>
        ))}
        {!intact && (
          <p className="t2">
            Your repositories and worktrees are not affected. Earlier copies of the database are in the data folder,
            under <code>backups</code>.
          </p>
        )}
      </div>
    </div>
  );
}
