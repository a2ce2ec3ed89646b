import type { Permissions, Workspace, WorkspaceDetails } from "@contracts";
import { useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { clearSent, useDraft } from "../compose/draft";
import { Prompt } from "../compose/Prompt";
import { call } from "../host";
import { Button, ErrorPanel, hasUnread, Icon, onKeys, PERMISSIONS, Select, Warning, Words } from "../kit";
import { announce, diagnose, go, useAction, useDiagnosis, useLive, useStore } from "../state";
import { Forewarnings, RunOptions, specOf, summaryOf, USUAL } from "./RunOptions";

const useFocus = create(() => ({ wanted: false }));

/** Goes to the composer, from anywhere. */
export function newRun() {
  go({ screen: "home" });
  useFocus.setState({ wanted: true });
}

const RUN_BRANCHES = "reeve/";

const LANDING = [
  ["review", "Review first"],
  ["land", "Land if it passes"],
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
  const [chosen, setChosen] = useState(() => localStorage.getItem("profile"));
  const [base, setBase] = useState<string | null>(null);
  const [permissions, setPermissions] = useState<Permissions | null>(null);
  const [landing, setLanding] = useState<"review" | "land">("review");
  const [asked, setOptions] = useState(USUAL);
  const [optionsShown, showOptions] = useState(false);
  const unconfined = !!diagnosis?.probes.find(({ name }) => name === "sandbox")?.problem;
  const profile =
    profiles.find(({ name }) => name === chosen) ??
    profiles.find(({ runtime }) => runtimeOf(runtime)?.readiness === "ready") ??
    profiles[0];
  // A rival may since have become the agent, or been removed.
  const rivals = asked.rivals.filter((rival) => rival !== profile?.name && profiles.some(({ name }) => name === rival));
  const options = { ...asked, rivals };
  const runtime = runtimeOf(profile?.runtime);
  const branch = base ?? details?.branch ?? details?.branches[0];

  const draft = useDraft(workspace.id);
  const { run, busy, error, clear } = useAction();
  const ready = useLive() && !!profile && !!draft.text.trim() && !details?.problem && !busy && !hasUnread(options);
  const start = () =>
    run(async () => {
      const { title } = await call("operation.start", {
        run: {
          workspace: workspace.id,
          objective: draft.text,
          attachments: draft.attachments,
          profile: profile?.name,
          // The one that is shown, even if the checkout has since been switched to another.
          base: branch,
          permissions,
          land: landing === "land",
          ...specOf(options),
        },
      });
      clearSent(workspace.id, draft);
      setOptions(USUAL);
      showOptions(false);
      announce(`Started “${title}”`);
    });
  const choose = (name: string) => {
    localStorage.setItem("profile", name);
    setChosen(name);
    setPermissions(null);
  };

  return (
    <section className="v" aria-label="New run" onKeyDown={onKeys({ "mod+enter": ready && start })}>
      <Prompt
        field={field}
        draft={workspace.id}
        className="composer"
        label="Objective"
        placeholder="Describe a change. Type @ to mention a file"
        files={{ workspace: workspace.id }}
        keys={{ "mod+enter": ready && start }}
      >
        {(attaching) => (
          <>
            <Select
              label="Agent"
              value={profile?.name ?? ""}
              options={profiles.map(({ name }) => [name, name])}
              onChange={choose}
            />
            {details && branch && (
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
              {profile && runtime?.capabilities.permissions && (
                <>
                  <span className="sep" />
                  <Select
                    label="Permissions"
                    value={permissions ?? (unconfined ? "ask" : profile.permissions)}
                    options={PERMISSIONS}
                    onChange={setPermissions}
                  />
                </>
              )}
              {!details?.policy.auto_land && (
                <>
                  <span className="sep" />
                  <Select label="Landing" value={landing} options={LANDING} onChange={setLanding} />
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
      {optionsShown && draft.text && (
        <RunOptions workspace={workspace.id} profile={profile?.name} options={options} onChange={setOptions} />
      )}
      {profile && draft.text && (
        <Forewarnings workspace={workspace.id} profile={profile.name} budget={options.budget} />
      )}
      <ErrorPanel error={error} safe="Your objective is kept." onDismiss={clear} />
      {runtime && runtime.readiness !== "ready" && draft.text && !error && (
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
