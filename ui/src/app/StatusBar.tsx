import { Button, clock, Icon, Keys, plural, totalCost } from "../kit";
import { hasEnded, isMoving, showOverlay, useDiagnosis, useRuns, useStore } from "../state";
import { useNotices } from "../state/notices";
import { connect } from "../state/store";

export function StatusBar() {
  const notice = useNotices(({ text }) => text);
  const lost = useStore(({ link }) => link.kind === "lost");
  return (
    <footer className={`status h ${lost ? "lost" : ""}`}>
      <Supervisor />
      {!lost && <Sandbox />}
      <output className="cut grow notice">{notice}</output>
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
        {live ? "Supervisor running" : "Connecting"}
      </span>
    );
  }
  const retrying = link.error.code !== "migration_failed";
  return (
    <span className="h tight attention" role="alert" title={link.error.message}>
      <Icon name="interrupted" tone="attention" small />
      <span className="cut">
        {retrying ? "Supervisor lost. Reconnecting." : "Supervisor stopped."}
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
      {probe.problem ? "Sandbox unavailable" : "Sandbox on"}
    </span>
  );
}

function Totals() {
  const moving = useRuns(null, ({ status }) => isMoving(status)).length;
  const usages = useRuns(null, ({ status, instances }) => instances.length > 0 && !hasEnded(status)).map(
    ({ usage }) => usage,
  );
  const unknown = usages.filter(({ cost_usd }) => cost_usd === null).length;
  return (
    <span className="h totals">
      {moving > 0 && <span>{moving} working</span>}
      {usages.some(({ cost_usd }) => (cost_usd ?? 0) >= 0.01) && (
        <span>
          Live runs <code>{totalCost(usages)}</code>
        </span>
      )}
      {unknown > 0 && (
        <span className="h tight">
          <Icon name="unknown" tone="t2" small />
          {plural(unknown, "run")} with unknown cost
        </span>
      )}
    </span>
  );
}
