import type { FiringOutcome, RunSchedule } from "@contracts";
import { useRoster } from "../agents/roster";
import { call } from "../host";
import { Button, Empty, ErrorPanel, Glyph, type Look, lookOf, moment, Page, Part, Scroll, STATUS, Words } from "../kit";
import { RunLink } from "../runs/RunLink";
import { announce, useAction, useQuery, useStore, useWorkspace } from "../state";
import { ScheduleEditor } from "./ScheduleEditor";
import "../agents/agents.css";
import "./schedules.css";

export function SchedulesScreen() {
  const version = useStore((state) => state.changes.schedule);
  const { data, error, reload } = useQuery("schedule.list", {}, version);
  const schedules = data ?? [];
  const { current, choose, adding } = useRoster(schedules);
  const workspace = useWorkspace();
  const action = useAction();
  const fire = async (name: string) => announce(`Started “${(await call("schedule.run", { name })).title}”`);
  return (
    <Page
      title="Schedules"
      header={
        <span className="end h tight">
          {current && (
            <>
              <Button
                keys="p"
                needs="decide"
                disabled={action.busy}
                onClick={() =>
                  action.run(() => call("schedule.pause", { name: current.name, paused: !current.paused }))
                }
              >
                {current.paused ? "Resume" : "Pause"}
              </Button>
              <Button
                keys="s"
                needs="decide"
                disabled={action.busy}
                onClick={() => action.run(() => fire(current.name))}
              >
                Run now
              </Button>
            </>
          )}
          <Button icon="plus" keys="c" needs="admin" disabled={!workspace} onClick={() => choose(null)}>
            New schedule
          </Button>
        </span>
      }
      inspector={current || adding ? { title: "History", body: <History schedule={current} /> } : undefined}
    >
      {(error || action.error) && (
        <div className="padded">
          <ErrorPanel error={error}>
            <Button onClick={reload}>Try again</Button>
          </ErrorPanel>
          <ErrorPanel error={action.error} onDismiss={action.clear} />
        </div>
      )}
      {(current || adding) && (
        <div className="agents">
          <nav className="roster" aria-label="Schedules">
            {schedules.map((each) => (
              <button key={each.name} type="button" aria-current={each === current} onClick={() => choose(each.name)}>
                <span className="h">
                  <b className="cut">{each.name}</b>
                  {each.firings[0]?.outcome === "failed" && <Glyph look={FIRINGS.failed} />}
                </span>
                <span className="cut sm t3">
                  {each.paused ? "Paused" : each.next[0] ? `Next at ${moment(each.next[0])}` : "No time is left"}
                </span>
              </button>
            ))}
          </nav>
          <Scroll>
            <ScheduleEditor key={current?.name ?? ""} schedule={current} onSaved={choose} />
          </Scroll>
        </div>
      )}
      {data && !current && !adding && (
        <Empty says="A schedule starts an agent or a factory by the clock, with no window open.">
          <Button variant="primary" hint="c" needs="admin" disabled={!workspace} onClick={() => choose(null)}>
            Make a schedule
          </Button>
        </Empty>
      )}
    </Page>
  );
}

const FIRINGS: Record<FiringOutcome, Look> = {
  started: { icon: "arrow", tone: "t2", word: "Started" },
  missed: { icon: "unknown", tone: "t3", word: "Missed" },
  overlapped: { ...STATUS.cancelled, word: "Skipped" },
  failed: { ...STATUS.failed, word: "Could not start" },
};

function History({ schedule }: { schedule: RunSchedule | undefined }) {
  const operations = useStore((state) => state.operations);
  return (
    <Part title={schedule?.name}>
      {!schedule?.firings.length && <p>It has not run yet.</p>}
      <ul className="firings sm">
        {schedule?.firings.map(({ at, due, outcome, operation, detail }, row) => {
          const run = outcome === "started" && operation && operations.get(operation);
          const look = run ? lookOf(run) : FIRINGS[outcome];
          return (
            <li key={row}>
              <div className="h">
                <Glyph look={look} />
                {look.word}
                {due === null && <span className="t3">on request</span>}
                <code className="end xs t3">{moment(due ?? at)}</code>
              </div>
              {operation && <RunLink id={operation} />}
              {detail && (
                <p className="prose t3">
                  <Words text={detail} />
                </p>
              )}
            </li>
          );
        })}
      </ul>
    </Part>
  );
}
