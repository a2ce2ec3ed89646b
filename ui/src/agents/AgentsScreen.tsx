import type { Profile } from "@contracts";
import { Button, costOf, ErrorPanel, Glyph, INSTANCE, moment, Page, Part, Scroll } from "../kit";
import { go, useQuery, useRuns, useRuntime, useStore } from "../state";
import { READINESS } from "../workspace/Health";
import { Pages } from "./Pages";
import { ProfileEditor } from "./ProfileEditor";
import { useRoster } from "./roster";
import "./agents.css";

export function AgentsScreen() {
  const profiles = useStore((state) => state.profiles);
  const { current: profile, choose } = useRoster(profiles);
  return (
    <Page
      title="Agents"
      header={
        <>
          <Pages page="profiles" />
          <Button className="end" icon="plus" keys="c" needs="admin" onClick={() => choose(null)}>
            New profile
          </Button>
        </>
      }
      inspector={{
        title: "Instances",
        body: profile ? (
          <Instances profile={profile.name} />
        ) : (
          <Part>
            <p>A new profile has none yet.</p>
          </Part>
        ),
      }}
    >
      <div className="agents">
        <nav className="roster" aria-label="Profiles">
          {profiles.map((each) => (
            <RosterItem key={each.name} profile={each} current={each === profile} choose={choose} />
          ))}
        </nav>
        <Scroll>
          <ProfileEditor key={profile?.name ?? ""} profile={profile} onSaved={choose} />
        </Scroll>
      </div>
    </Page>
  );
}

function RosterItem({
  profile,
  current,
  choose,
}: {
  profile: Profile;
  current: boolean;
  choose: (name: string) => void;
}) {
  const runtime = useRuntime(profile.runtime);
  const working = useRuns(
    null,
    (run) =>
      run.profile === profile.name &&
      (run.status === "running" || run.status === "blocked") &&
      run.instances.at(-1)?.ended_at === null,
  ).length;
  const ready = !runtime || runtime.readiness === "ready";
  return (
    <button type="button" aria-current={current} onClick={() => choose(profile.name)}>
      <span className="h">
        <b className="cut">{profile.name}</b>
        {working > 0 && <span className="end xs active">{working} working</span>}
        {working === 0 && runtime && !ready && <span className="end xs t3">{READINESS[runtime.readiness].word}</span>}
      </span>
      <span className="cut sm t3">{profile.role || (runtime?.label ?? profile.runtime)}</span>
    </button>
  );
}

const RUNS_READ = 30;

function Instances({ profile }: { profile: string }) {
  const operations = useStore((state) => state.operations);
  const { data, error } = useQuery("operation.list", { profile, limit: RUNS_READ }, operations.size);
  const instances = (data ?? [])
    .map((run) => operations.get(run.id) ?? run)
    .flatMap((run) => run.instances.map((instance) => ({ run, instance })))
    .filter(({ run, instance }) => instance.profile === profile || !run.flow)
    .sort((a, b) => b.instance.started_at - a.instance.started_at);
  return (
    <Part title={profile} note={data?.length === RUNS_READ && `latest ${RUNS_READ} runs`}>
      <ErrorPanel error={error} />
      {data && instances.length === 0 && <p>It has not run yet. Choose it in the composer to give it work.</p>}
      <ul className="instances">
        {instances.map(({ run, instance }) => (
          <li key={instance.id}>
            <button type="button" onClick={() => go({ screen: "run", operation: run.id })}>
              <Glyph look={INSTANCE[instance.status]} />
              <span className="cut">{run.title}</span>
              <span className="h xs t3">
                <code className="xs">{moment(instance.started_at)}</code>revision {instance.profile_revision}
                <code className="end xs">{costOf(instance.usage)}</code>
              </span>
            </button>
          </li>
        ))}
      </ul>
    </Part>
  );
}
