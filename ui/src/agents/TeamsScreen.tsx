import { newRun } from "../home/Composer";
import { Button, Empty, Page, plural, Scroll } from "../kit";
import { isActive, useRuns, useStore } from "../state";
import { Pages } from "./Pages";
import { useRoster } from "./roster";
import { TeamEditor } from "./TeamEditor";
import "./agents.css";

export function TeamsScreen() {
  const teams = useStore((state) => state.teams);
  const working = useRuns(null, ({ team, status, parent }) => !!team && !parent && isActive(status));
  const { current, choose, adding } = useRoster(teams);
  return (
    <Page
      title="Agents"
      header={
        <>
          <Pages page="teams" />
          <span className="end h tight">
            {current && (
              <Button keys="s" needs="control" onClick={() => newRun(`team:${current.name}`)}>
                Start a run
              </Button>
            )}
            <Button icon="plus" keys="c" needs="admin" onClick={() => choose(null)}>
              New team
            </Button>
          </span>
        </>
      }
    >
      {current || adding ? (
        <div className="agents">
          <nav className="roster" aria-label="Teams">
            {teams.map((team) => {
              const runs = working.filter((run) => run.team === team.name).length;
              return (
                <button key={team.name} type="button" aria-current={team === current} onClick={() => choose(team.name)}>
                  <span className="h">
                    <b className="cut">{team.name}</b>
                    {runs > 0 && <span className="end xs active">{plural(runs, "run")}</span>}
                  </span>
                  <span className="cut sm t3">
                    {[...new Set(team.members.map(({ profile }) => profile))].join(", ")}
                  </span>
                </button>
              );
            })}
          </nav>
          <Scroll>
            <TeamEditor key={current?.name ?? ""} team={current} onSaved={choose} />
          </Scroll>
        </div>
      ) : (
        <Empty says="A team says which agent plays each role of a factory, and gives its runs one budget.">
          <Button variant="primary" hint="c" needs="admin" onClick={() => choose(null)}>
            Make a team
          </Button>
        </Empty>
      )}
    </Page>
  );
}
