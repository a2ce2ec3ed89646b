import type { Operation } from "@contracts";
import { useState } from "react";
import { call, toApiError } from "../host";
import { Button, Dialog, ErrorPanel, Lines, plural, RiskTag, Visible } from "../kit";
import { announce, type Need, useAction } from "../state";

const isReady = ({ kind, operation: { verdict, changes } }: Need) =>
  kind === "review" && !!verdict && (verdict.decision === "commit" || !!changes[0]?.consent);

/** Puts every change that may land into the merge queue, where they are checked together. */
export function LandAll({ needs }: { needs: Need[] }) {
  const ready = needs.filter(isReady).map(({ operation }) => operation);
  // The list is fixed when it is shown: what arrives or changes behind it has not been seen.
  const [listed, setListed] = useState<Operation[] | null>(null);
  return (
    <>
      {ready.length > 1 && (
        <Button icon="landing" keys="shift+l" needs="decide" onClick={() => setListed(ready)}>
          Land all {ready.length} ready
        </Button>
      )}
      {listed && <Listed runs={listed} onLeft={(left) => setListed(left.length > 0 ? left : null)} />}
    </>
  );
}

function Listed({ runs, onLeft }: { runs: Operation[]; onLeft: (runs: Operation[]) => void }) {
  const { run, busy, error } = useAction();
  const pushed = runs.filter(({ upstream }) => upstream).length;
  const land = () =>
    run(async () => {
      const results = await Promise.allSettled(
        runs.map(({ id, verdict }) => call("operation.land", { operation: id, checkpoint: verdict?.checkpoint })),
      );
      const refused = runs.filter((_, at) => results[at]?.status === "rejected");
      onLeft(refused);
      for (const result of results) if (result.status === "rejected") throw toApiError(result.reason);
      announce(`${plural(runs.length, "change")} ${pushed ? "on the way" : "joined the merge queue"}`);
    });
  return (
    <Dialog label="Land all" onClose={() => onLeft([])}>
      <div className="padded v land-all">
        <h2 className="subject">Land {plural(runs.length, "change")}</h2>
        <p className="sm t2">
          {pushed < runs.length &&
            "They are checked together first. One that breaks the others goes back to its agent. "}
          {pushed > 0 && "Each that is marked is pushed to GitHub, in a pull request of its own."}
        </p>
        <ul>
          {runs.map(({ id, title, target, verdict, changes, upstream }) => (
            <li key={id} className="h sm">
              <span className="cut grow">{title}</span>
              {upstream && <span className="tag">Pull request</span>}
              <code className="cut t3">
                <Visible text={target} />
              </code>
              {changes[0] && <Lines stat={changes[0].stat} />}
              {verdict && <RiskTag risk={verdict.risk} />}
            </li>
          ))}
        </ul>
        <ErrorPanel error={error} safe="Those still listed have not joined the queue." />
        <div className="h right">
          <Button hint="escape" onClick={() => onLeft([])}>
            Cancel
          </Button>
          <Button variant="primary" needs="decide" disabled={busy} onClick={land}>
            Land them
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
