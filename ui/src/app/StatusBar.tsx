import type { ErrorCode } from "@contracts";
import { Button, clock, Icon, Keys, plural } from "../kit";
import { Today } from "../spend/Today";
import {
  go,
  HOST,
  isMoving,
  isSettled,
  isUndecided,
  showOverlay,
  useDiagnosis,
  useInstallation,
  useRuns,
  useStore,
  visitOf,
} from "../state";
import { useNotices } from "../state/notices";
import { connect } from "../state/store";

const WHERE = HOST ? ` on ${HOST}` : "";

const TROUBLES: Partial<Record<ErrorCode, string>> = {
  unreachable: `No link to ${HOST}; its runs go on. Reconnecting.`,
  unsupported_version: `The supervisor${WHERE} is of another release.`,
  migration_failed: `Supervisor${WHERE} stopped.`,
};

export function StatusBar() {
  const notice = useNotices(({ text }) => text);
  const lost = useStore(({ link }) => link.kind === "lost");
  const main = useStore(({ view }) => view.kind === "main");
  return (
    <footer className={`status h ${lost ? "lost" : ""}`}>
      <Supervisor />
      {!lost && <Sandbox />}
      <output className="cut grow notice">{notice}</output>
      {main && <NewerRelease />}
      <Totals />
      <button type="button" className="h tight" aria-label="All keys" onClick={() => showOverlay("shortcuts")}>
        <Keys keys="?" /> all keys
      </button>
    </footer>
  );
}

function Supervisor() {
  const link = useStore((state) => state.link);
  const stale = useStore(({ settings }) => !!settings);
  if (link.kind !== "lost") {
    const live = link.kind === "live";
    return (
      <span className="h tight t2 fixed">
        <Icon name={live ? "tick" : "unknown"} tone={live ? "pass" : "t3"} small />
        {live ? `Supervisor running${WHERE}` : `Connecting${HOST ? ` to ${HOST}` : ""}`}
      </span>
    );
  }
  const retrying = link.error.code !== "migration_failed";
  return (
    <span className="h tight attention" role="alert" title={link.error.message}>
      <Icon name="interrupted" tone="attention" small />
      <span className="cut">
        {TROUBLES[link.error.code] ?? `Supervisor${WHERE} lost. Reconnecting.`}
        {retrying && stale && ` This is how things stood at ${clock(link.since)}; actions are off.`}
      </span>
      {retrying && (
        <Button variant="quiet" onClick={connect}>
          Retry now
        </Button>
      )}
    </span>
  );
}

function Sandbox() {
  const probe = useDiagnosis().diagnosis?.probes.find(({ name }) => name === "sandbox");
  if (!probe) return null;
  return (
    <span
      className={`h tight fixed ${probe.problem ? "attention" : ""}`}
      title={probe.problem?.message ?? probe.detail}
    >
      <Icon name={probe.problem ? "blocked" : "lock"} small />
      {probe.problem ? "No sandbox: runs are unconfined" : "Sandbox on"}
    </span>
  );
}

function NewerRelease() {
  const available = useInstallation("update.get").data?.available;
  if (!available) return null;
  return (
    <button type="button" className="h tight t2" onClick={() => go({ screen: "settings", page: "updates" })}>
      <Icon name="landing" small />
      Reeve {available.version} is available
    </button>
  );
}

function Totals() {
  const moving = useRuns(
    null,
    (run) => isMoving(run.status) && !run.waiting && !isUndecided(run) && visitOf(run)?.kind !== "parallel",
  ).length;
  const unknown = useRuns(
    null,
    (run) => run.instances.length > 0 && !isSettled(run) && (run.usage.cost_usd ?? run.usage.estimated_usd) === null,
  ).length;
  const main = useStore(({ view }) => view.kind === "main");
  return (
    <span className="h totals">
      {moving > 0 && <span>{moving} working</span>}
      {main && <Today />}
      {unknown > 0 && (
        <span className="h tight">
          <Icon name="unknown" tone="t2" small />
          {plural(unknown, "run")} with unknown cost
        </span>
      )}
    </span>
  );
}
