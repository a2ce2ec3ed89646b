import type { Workspace, WorkspaceDetails } from "@contracts";
import type { ReactNode } from "react";
import { newRun } from "../home/Composer";
import { call } from "../host";
import { Button, cost, ErrorPanel, Icon, Warning } from "../kit";
import { diagnose, dismiss, go, useAction, useDiagnosis, useQuery } from "../state";
import { AddWorkspace, startDemo } from "./AddWorkspace";
import { useOnReturn } from "./details";
import { editSettings } from "./edits";
import { isInTheWay, Probes, Runtimes, useAgentRuntimes } from "./Health";
import { NoAgent } from "./NoAgent";
import { useTrial } from "./trial";
import { Commands } from "./WorkspaceFacts";

type Props = { workspace?: Workspace; details?: WorkspaceDetails };

/** First launch, and each new workspace. It updates itself, and never stands between a person and the composer. */
export function Checklist({ workspace, details }: Props) {
  const { diagnosis, looking } = useDiagnosis();
  const agents = useAgentRuntimes();
  const anyAgent = !!agents?.some(({ readiness }) => readiness === "ready");
  const healthy = anyAgent && !diagnosis?.probes.some(isInTheWay);
  const unconfined = !!diagnosis?.probes.find(({ name }) => name === "sandbox")?.problem;
  const budget = useQuery("limits.get", {}).data?.budget;
  const demo = useAction();
  // They have probably been away installing or logging in.
  useOnReturn(healthy && !unconfined ? null : diagnose);
  return (
    <section className="v" aria-label="Getting started">
      {!workspace && (
        <div className="welcome">
          <h2 className="subject">Welcome to Reeve</h2>
          <p className="t2">
            Agents work in worktrees of their own. Reeve checks the exact tree that would land, and you decide.
          </p>
        </div>
      )}
      <ol className="checklist card">
        <Step
          done={!!workspace}
          title="Choose a repository"
          note={workspace && <code className="cut xs t3">{workspace.path}</code>}
        >
          {!workspace && <AddWorkspace />}
        </Step>
        <Step
          done={healthy}
          title="Agents and sandbox"
          note={
            <Button variant="quiet" disabled={looking} onClick={diagnose}>
              {looking ? "Looking…" : "Look again"}
            </Button>
          }
        >
          {agents && !anyAgent && <NoAgent />}
          {(!workspace || !healthy || unconfined) && (
            <>
              <Runtimes />
              <Probes />
            </>
          )}
          {unconfined && (
            <Warning>
              <p>
                <b>You can start without a sandbox.</b> Agents then ask before they act, and whatever you allow runs
                unconfined, with all your own access.
              </p>
            </Warning>
          )}
        </Step>
        <Step done={!!details?.policy.checks.length} title="Checks">
          {workspace && details ? (
            <Proposal workspace={workspace} details={details} />
          ) : (
            <p className="sm t3">Reeve proposes them from what the repository contains.</p>
          )}
        </Step>
        <Step
          done={!!budget?.day.usd}
          title="Daily budget"
          note={
            <>
              {budget && (
                <span className="sm t2">
                  {budget.day.usd ? `Agents stop at ${cost(budget.day.usd)} a day` : "None is set"}
                </span>
              )}
              <Button variant="quiet" onClick={() => go({ screen: "settings", page: "budgets" })}>
                Change
              </Button>
            </>
          }
        />
      </ol>
      <div className="h wrap">
        <p className="grow prose sm t2">
          Just looking? The demo is a sample repository with scripted agents. It needs no account and no network.
        </p>
        <Button needs="admin" disabled={demo.busy} onClick={() => demo.run(startDemo)}>
          Try the demo
        </Button>
      </div>
      <ErrorPanel error={demo.error} />
    </section>
  );
}

function Step({
  done,
  title,
  note,
  children,
}: {
  done: boolean;
  title: string;
  note?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <li>
      <Icon name={done ? "landed" : "queued"} tone={done ? "pass" : "t3"} label={done ? "Done" : "To do"} />
      <div className="v">
        <div className="h step-title">
          <h3>
            <b>{title}</b>
          </h3>
          <span className="end h">{note}</span>
        </div>
        {children}
      </div>
    </li>
  );
}

function Proposal({ workspace: { id }, details }: Required<Props>) {
  const configured = details.policy.checks.length > 0 || details.private_text !== "";
  const { data: proposal, error } = useQuery("workspace.propose", configured ? null : { workspace: id });
  const trial = useTrial(id, proposal?.text ?? "");
  const saving = useAction();
  const finish = () => {
    dismiss(id);
    newRun();
  };
  if (configured) {
    return (
      <>
        <Commands policy={details.policy} />
        <div className="h right">
          <Button onClick={finish}>Done</Button>
        </div>
      </>
    );
  }
  if (!proposal) return error ? <ErrorPanel error={error} /> : <p className="sm t3">Reading the repository…</p>;
  const found = proposal.policy.checks.length > 0;
  const edit = () => {
    if (found) editSettings(id, proposal.text);
    go({ screen: "settings" });
  };
  const accept = () =>
    saving.run(() => call("workspace.configure", { workspace: id, text: proposal.text }).then(finish));
  return (
    <>
      <p className="sm t2">
        {found
          ? "These would run on every change before it can land. They are saved privately, outside the repository."
          : "Reeve found no checks to propose. Without any, nothing is tested and every change needs your approval."}
      </p>
      {found && <Commands policy={proposal.policy} />}
      {trial.result}
      <ErrorPanel error={saving.error} />
      <div className="h wrap right">
        <Button variant="quiet" onClick={finish}>
          Skip
        </Button>
        <Button variant={trial.failed ? "primary" : undefined} onClick={edit}>
          {found ? "Edit" : "Write checks"}
        </Button>
        {found && trial.button}
        {found && (
          <Button variant={trial.failed ? undefined : "primary"} needs="admin" disabled={saving.busy} onClick={accept}>
            {trial.failed ? "Accept anyway" : "Accept checks"}
          </Button>
        )}
      </div>
    </>
  );
}
