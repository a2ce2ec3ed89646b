import type { Permissions, Workspace, WorkspaceDetails } from "@contracts";
import { useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { clearSent, useDraft } from "../compose/draft";
import { Prompt } from "../compose/Prompt";
import { Cast } from "../crew/Cast";
import { CrewSelect, useFactories } from "../crew/CrewSelect";
import { type Crew, choiceOf, chosen, crewOf } from "../crew/crew";
import { call } from "../host";
import { Button, ErrorPanel, hasUnread, Icon, onKeys, PERMISSIONS, Select, Warning, Words } from "../kit";
import { announce, diagnose, go, useAction, useDiagnosis, useLive, useStore } from "../state";
import { perMachine } from "../state/machine";
import { AFRESH, choosesBase, OriginFields, OriginSelect, specOfOrigin } from "./Origin";
import { Forewarnings, RunOptions, specOf, summaryOf, USUAL } from "./RunOptions";

const useFocus = create(() => ({ wanted: false }));

const useCrew = create<Crew>(() => chosen(localStorage.getItem(perMachine("profile")) ?? ""));

function chooseCrew(crew: Crew) {
  localStorage.setItem(perMachine("profile"), choiceOf(crew));
  useCrew.setState(crew);
}

/** Goes to the composer, from anywhere. A choice is a profile's name, `factory:NAME` or `team:NAME`. */
export function newRun(choice?: string) {
  if (choice) chooseCrew(chosen(choice));
  go({ screen: "home" });
  useFocus.setState({ wanted: true });
}

export const runFactory = (name: string) => newRun(`factory:${name}`);

const RUN_BRANCHES = "reeve/";

export const LANDING = [
  ["review", "Review first"],
  ["land", "Land if it passes"],
] as const;

const PROPOSING = [
  ["review", "Review first"],
  ["land", "Pull request if it passes"],
  ["draft", "Draft pull request if it passes"],
] as const;

type Props = { workspace: Workspace; details: WorkspaceDetails | undefined };

export function Composer({ workspace, details }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const { wanted } = useFocus();
  useEffect(() => {
    if (!wanted) return;
    field.current?.focus();
    useFocus.setState({ wanted: false });
  }, [wanted]);

  const profiles = useStore((state) => state.profiles);
  const { diagnosis, looking } = useDiagnosis();
  const runtimeOf = (name: string | undefined) => diagnosis?.runtimes.find((runtime) => runtime.name === name);
  const picked = useCrew();
  const factories = useFactories(workspace.id);
  // What was chosen may since have been removed, or belong to another workspace.
  const teamGone = useStore(({ teams }) => !!picked.team && !teams.some(({ name }) => name === picked.team));
  const staffed = !!picked.factory && !teamGone && (factories?.some(({ name }) => name === picked.factory) ?? true);
  const [base, setBase] = useState<string | null>(null);
  const [permissions, setPermissions] = useState<Permissions | null>(null);
  const [landing, setLanding] = useState<"review" | "land" | "draft">("review");
  const [origin, setOrigin] = useState(AFRESH);
  const [asked, setOptions] = useState(USUAL);
  const [optionsShown, showOptions] = useState(false);
  const unconfined = !!diagnosis?.probes.find(({ name }) => name === "sandbox")?.problem;
  const alone =
    profiles.find(({ name }) => name === picked.profile) ??
    profiles.find(({ runtime }) => runtimeOf(runtime)?.readiness === "ready") ??
    profiles[0];
  const profile = staffed ? undefined : alone;
  const crew = staffed ? picked : crewOf({ profile: profile?.name });
  // A rival may since have become the agent, or been removed.
  const rivals = asked.rivals.filter(
    (rival) => profile && rival !== profile.name && profiles.some(({ name }) => name === rival),
  );
  const options = { ...asked, rivals };
  const runtime = runtimeOf(profile?.runtime);
  const branch = base ?? details?.branch ?? details?.branches[0];

  const draft = useDraft(workspace.id);
  const { run, busy, error, clear } = useAction();
  const from = specOfOrigin(origin);
  const begun = !!draft.text || origin.kind !== "new";
  const described = !!from && (!!draft.text.trim() || !!from.issue);
  const proposing = details?.policy.land === "pr" || origin.kind === "pull";
  const ready = useLive() && !!alone && described && !details?.problem && !busy && !hasUnread(options);
  const start = () =>
    run(async () => {
      const { title } = await call("operation.start", {
        run: {
          workspace: workspace.id,
          objective: draft.text,
          attachments: draft.attachments,
          ...crew,
          // The one that is shown, even if the checkout has since been switched to another.
          base: choosesBase(origin) ? branch : null,
          ...from,
          permissions,
          land: landing !== "review",
          draft: (proposing && landing === "draft") || null,
          ...specOf(options),
        },
      });
      clearSent(workspace.id, draft);
      setOrigin(AFRESH);
      setOptions(USUAL);
      showOptions(false);
      announce(`Started “${title}”`);
    });
  const choose = (next: Crew) => {
    chooseCrew(next);
    setPermissions(null);
    setOptions({ ...asked, model: "" });
  };

  return (
    <section className="v" aria-label="New run" onKeyDown={onKeys({ "mod+enter": ready && start })}>
      <Prompt
        field={field}
        draft={workspace.id}
        className={begun ? "composer filled" : "composer"}
        label="Objective"
        placeholder="Describe a change. Type @ to mention a file"
        files={{ workspace: workspace.id }}
        keys={{ "mod+enter": ready && start }}
      >
        {(attaching) => (
          <>
            <CrewSelect crew={crew} factories={factories} onChange={choose} />
            {details && (
              <>
                <span className="sep" />
                <OriginSelect details={details} origin={origin} onChange={setOrigin} />
              </>
            )}
            {details && branch && choosesBase(origin) && (
              <>
                <span className="sep" />
                <Select
                  label="Branch"
                  className="branch"
                  value={branch}
                  options={[
                    ...new Set([branch, ...details.branches.filter((name) => !name.startsWith(RUN_BRANCHES))]),
                  ].map((name) => [name, name])}
                  onChange={setBase}
                />
              </>
            )}
            <span className="h more">
              {(staffed || runtime?.capabilities.permissions) && (
                <>
                  <span className="sep" />
                  <Select
                    label="Permissions"
                    value={permissions ?? (unconfined ? "ask" : (profile?.permissions ?? ""))}
                    options={staffed && !unconfined ? [["", "Usual permissions"], ...PERMISSIONS] : PERMISSIONS}
                    onChange={(mode) => setPermissions(mode || null)}
                  />
                </>
              )}
              {(proposing || !details?.policy.auto_land) && (
                <>
                  <span className="sep" />
                  <Select
                    label="Landing"
                    value={landing === "draft" && !proposing ? "land" : landing}
                    options={proposing ? PROPOSING : LANDING}
                    onChange={setLanding}
                  />
                </>
              )}
              <span className="sep" />
              <Button variant="quiet" aria-expanded={optionsShown} onClick={() => showOptions(!optionsShown)}>
                {summaryOf(options)}
                <Icon name={optionsShown ? "up" : "down"} tone="t3" small />
              </Button>
            </span>
            <Button
              className="end"
              variant={ready ? "primary" : undefined}
              hint="mod+enter"
              needs="control"
              disabled={!ready || attaching}
              onClick={start}
            >
              Start
            </Button>
          </>
        )}
      </Prompt>
      {details && origin.kind !== "new" && (
        <OriginFields
          key={origin.kind}
          workspace={workspace.id}
          details={details}
          origin={origin}
          onChange={setOrigin}
        />
      )}
      {staffed && begun && (
        <div className="run-options card">
          <Cast workspace={workspace.id} crew={crew} factories={factories} onChange={chooseCrew} />
        </div>
      )}
      {optionsShown && begun && (
        <RunOptions workspace={workspace.id} profile={profile?.name} options={options} onChange={setOptions} />
      )}
      {profile && begun && <Forewarnings workspace={workspace.id} profile={profile.name} budget={options.budget} />}
      <ErrorPanel error={error} safe="Your objective is kept." onDismiss={clear} />
      {runtime && runtime.readiness !== "ready" && begun && !error && (
        <Warning>
          <div className="h">
            <p className="grow prose">
              <b>{runtime.label} is not ready.</b> <Words text={runtime.fix ?? ""} />
            </p>
            <Button disabled={looking} onClick={diagnose}>
              Look again
            </Button>
          </div>
        </Warning>
      )}
    </section>
  );
}
