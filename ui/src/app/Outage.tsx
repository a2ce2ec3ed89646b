import type { ApiError } from "@contracts";
import { switchMachine } from "../host";
import { Button, Empty, ErrorPanel, Page } from "../kit";
import { HOST, useStore } from "../state";
import { report, useNotices } from "../state/notices";
import { connect } from "../state/store";

/** A supervisor outlives an upgrade of the app. One from before budgets leaves out fields that every screen reads. */
export const useOutdated = () =>
  useStore(({ profiles }) => profiles.some((profile) => !Object.hasOwn(profile, "budget")));

const OUTDATED: ApiError = {
  code: "unsupported_version",
  message: "The supervisor that is running is from an earlier Reeve.",
  hint: "Restart it from the top of a command center, or with `reeve restart`.",
};

/** Stands in for every screen while there is no state to show. */
export function Outage() {
  const link = useStore((state) => state.link);
  if (useOutdated() && link.kind === "live")
    return (
      <Page title="Reeve has been upgraded">
        <div className="sheet">
          <ErrorPanel error={OUTDATED} />
        </div>
      </Page>
    );
  if (link.kind !== "lost")
    return (
      <Page title="Reeve">
        <Empty says={HOST ? `Connecting to ${HOST}…` : "Starting the supervisor…"}>
          <WayBack />
        </Empty>
      </Page>
    );
  const migration = link.error.code === "migration_failed";
  return (
    <Page title={migration ? "Reeve could not upgrade its data" : `Reeve cannot reach ${HOST ?? "its supervisor"}`}>
      <div className="sheet v">
        <ErrorPanel error={link.error} safe="Your repositories and worktrees have not been touched.">
          <WayBack />
          <Button variant="primary" onClick={connect}>
            Try again
          </Button>
        </ErrorPanel>
        <p className="t2">
          {migration ? "Nothing runs until this is put right." : "Reeve keeps trying."} In a terminal,{" "}
          <code>reeve {HOST && `--host ${HOST} `}doctor</code> says more.
        </p>
      </div>
    </Page>
  );
}

function WayBack() {
  const main = useStore(({ view }) => view.kind === "main");
  return HOST && main && <Button onClick={() => switchMachine(null).catch(report)}>Switch to this machine</Button>;
}

/** The error of an action that has no panel of its own. */
export function Banners() {
  const error = useNotices((notices) => notices.error);
  return (
    error && (
      <div className="banner">
        <ErrorPanel error={error} onDismiss={() => useNotices.setState({ error: null })} />
      </div>
    )
  );
}
