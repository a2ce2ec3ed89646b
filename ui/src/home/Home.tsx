import type { Workspace } from "@contracts";
import { useState } from "react";
import { Button, ErrorPanel, Icon, Page, Part, plural, Scroll } from "../kit";
import { HeldBanner } from "../memory/HeldBanner";
import { RecoveryBanner } from "../recovery/RecoveryBanner";
import { RunTable, ScopeSwitch } from "../runs/RunTable";
import { go, hasEnded, isActive, useDismissed, useNeeds, useRuns, useScope, useStore, useWorkspace } from "../state";
import { Checklist } from "../workspace/Checklist";
import { useDetails } from "../workspace/details";
import { Runtimes } from "../workspace/Health";
import { WorkspaceFacts } from "../workspace/WorkspaceFacts";
import { Composer } from "./Composer";
import { MergeQueue } from "./MergeQueue";
import { NeedChoices, NeedDetails } from "./NeedInspector";
import { type Followup, KINDS, Queue } from "./Queue";
import { useSelection } from "./selection";
import "./home.css";

const FINISHED_SHOWN = 5;

export function Home() {
  const workspace = useWorkspace();
  const needs = useNeeds();
  const selection = useSelection(needs);
  const [following, setFollowing] = useState<Omit<Followup, "open">>({ key: null, outright: false });
  const follow = (key: string | null, outright = false) => setFollowing({ key, outright });
  const { selected } = selection;
  const inspector = selected
    ? {
        title: KINDS[selected.kind].word,
        body: <NeedDetails need={selected} />,
        footer: (
          <NeedChoices
            need={selected}
            onAnswer={selection.expectAnswer}
            onNote={() => follow(selected.key, selected.kind !== "permission")}
          />
        ),
      }
    : workspace && {
        title: "Workspace",
        body: (
          <>
            <WorkspaceFacts workspace={workspace} />
            <Part title="Agents">
              <Runtimes />
            </Part>
          </>
        ),
      };
  return (
    <Page title="Command Center" inspector={inspector}>
      <Scroll>
        {workspace ? (
          <div className="home">
            <Start key={workspace.id} workspace={workspace} />
            <RecoveryBanner />
            <HeldBanner workspace={workspace.id} />
            <Queue needs={needs} selection={selection} followup={{ ...following, open: follow }} />
            <MergeQueue />
            <Fleet keyed={needs.length === 0} />
          </div>
        ) : (
          <div className="sheet">
            <Checklist />
          </div>
        )}
      </Scroll>
    </Page>
  );
}

function Start({ workspace }: { workspace: Workspace }) {
  const { data: details, error, reload } = useDetails(workspace);
  const used = useStore(({ operations }) => [...operations.values()].some((run) => run.workspace === workspace.id));
  const settled = useDismissed(({ dismissed }) => dismissed.includes(workspace.id)) || used || workspace.demo;
  const problem = error ?? details?.problem;
  const checks = details?.policy.checks.length;
  const settings = () => go({ screen: "settings" });
  return (
    <div className="v">
      <Composer workspace={workspace} details={details} />
      <ErrorPanel
        error={problem}
        safe="No run can start here for now. Earlier runs and other workspaces are not affected."
      >
        <Button onClick={settings}>Open settings</Button>
        <Button onClick={reload}>Look again</Button>
      </ErrorPanel>
      {!problem && !settled && <Checklist workspace={workspace} details={details} />}
      {/* The line is there before its words are known, so that nothing below it moves under the pointer. */}
      {!problem && settled && checks !== 0 && !workspace.demo && (
        <p className="sm t3">{checks ? `A change must pass ${plural(checks, "check")} before it lands.` : "\u00a0"}</p>
      )}
      {!problem && settled && checks === 0 && (
        <p className="h tight sm t2">
          <Icon name="flag" tone="attention" small />
          <span className="cut">No checks are configured, so nothing here is tested before you review it.</span>
          <button type="button" className="link" onClick={settings}>
            Add checks
          </button>
        </p>
      )}
      {workspace.demo && (
        <p className="sm t3">This is the demo. Its agents are scripted; the worktrees, checks and landings are real.</p>
      )}
    </div>
  );
}

function Fleet({ keyed }: { keyed: boolean }) {
  const scope = useScope();
  // Runs that rest until a person acts are in the queue above. An entrant rests here, until its rivals finish.
  const live = useRuns(
    scope,
    ({ status, competing, archived, parent }) =>
      ((isActive(status) || status === "proposed") && !parent) || (competing && status === "review" && !archived),
  );
  const finished = useRuns(
    scope,
    ({ status, entrant_of, purpose }) => status === "landed" || (hasEnded(status) && !entrant_of && !purpose),
  )
    .toSorted((a, b) => b.status_at - a.status_at)
    .slice(0, FINISHED_SHOWN);
  return (
    <>
      <section aria-label="Fleet">
        <div className="heading h">
          <h2>Fleet</h2>
          {live.length > 0 && <span className="t3">{live.length}</span>}
          <ScopeSwitch />
        </div>
        {live.length > 0 ? (
          <RunTable label="Fleet" runs={live} keyed={keyed} beneath="current" />
        ) : (
          <p className="t3">No agent is at work. Describe a change above to start one.</p>
        )}
      </section>
      {finished.length > 0 && (
        <section aria-label="Recently finished">
          <div className="heading h">
            <h2>Recently finished</h2>
            <Button variant="quiet" className="end" onClick={() => go({ screen: "runs" })}>
              All runs
            </Button>
          </div>
          <RunTable label="Recently finished" runs={finished} />
        </section>
      )}
    </>
  );
}
