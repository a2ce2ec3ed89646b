import type { Operation } from "@contracts";
import { lazy, Suspense, useState } from "react";
import { RequestCard } from "../approval/RequestCard";
import { useGauges } from "../budget/RunBudget";
import { Comparison } from "../contest/Comparison";
import { openInEditor, openWindow } from "../host";
import { Button, Confirm, Empty, ErrorPanel, lookOf, Page, StateTag, shortId, useKeys } from "../kit";
import { go, hasWon, isUndecided, report, requestsOf, useAction, useAuthority, useOperation, useStore } from "../state";
import { Transcript } from "../transcript/Transcript";
import { chooseCheckpoint } from "./Checkpoints";
import { Controls, STOPS, type Stop, stop } from "./Controls";
import { Notices } from "./Notices";
import { openShellIn, RunDetails } from "./RunDetails";
import { Steer } from "./Steer";
import { Steps } from "./Steps";
import "./run.css";

const TerminalPane = lazy(async () => ({ default: (await import("../terminal")).TerminalPane }));

const PARENT = { label: "Runs", route: { screen: "runs" } } as const;

const UNCONFINED = { icon: "flag", tone: "attention", word: "Unconfined" } as const;

export function RunScreen({ id }: { id: string }) {
  const { operation, error } = useOperation(id);
  if (operation?.entrant_of && hasWon(operation)) return <RunScreen id={operation.entrant_of} />;
  if (operation) return <Run operation={operation} />;
  return (
    <Page title="Run" parent={PARENT}>
      <div className="padded">
        <ErrorPanel error={error} />
      </div>
    </Page>
  );
}

function Run({ operation }: { operation: Operation }) {
  const { id, status } = operation;
  const [stopping, setStopping] = useState<Stop | null>(null);
  const action = useAction();
  const budget = useGauges(operation);
  const mayUseTerminals = useAuthority("terminal");
  const working = status === "running" || status === "blocked" || status === "paused";
  const terminal = useStore(
    ({ terminals }) =>
      terminals.find((each) => working && each.operation === id && each.kind === "agent" && each.exit_code === null)
        ?.id,
  );
  const [request, ...others] = requestsOf(operation);
  const undecided = isUndecided(operation);
  // Bound here, so that they work while the inspector that shows them is closed.
  useKeys(
    {
      d: () => go({ screen: "review", operation: id }),
      e: () => openInEditor(id).catch(report),
      r: chooseCheckpoint,
      t: mayUseTerminals && (() => openShellIn(operation)),
    },
    !undecided,
  );
  return (
    <Page
      title={operation.title}
      parent={PARENT}
      header={
        <>
          <code className="t3 roomy">{shortId(id)}</code>
          <output aria-label="Status" className="h run-status">
            <StateTag look={lookOf(operation)} />
            {operation.unconfined && <StateTag look={UNCONFINED} />}
          </output>
          <Controls operation={operation} action={action} onStop={setStopping} />
        </>
      }
      inspector={{ title: "Run details", body: <RunDetails operation={operation} budget={budget} /> }}
    >
      {stopping && (
        <Confirm
          key={stopping}
          {...STOPS[stopping]}
          no="Keep it"
          act={() => stop(id, stopping)}
          onClose={() => setStopping(null)}
        />
      )}
      {!undecided && <Steps operation={operation} />}
      {operation.entrants.length > 0 && <Comparison operation={operation} action={action} />}
      {terminal && mayUseTerminals && (
        <div className="agent-terminal">
          <Suspense>
            <TerminalPane terminal={terminal} />
          </Suspense>
        </div>
      )}
      {terminal && !mayUseTerminals && (
        <Empty says="This agent works in a terminal, which opens in a window of its own.">
          <Button
            icon="window"
            variant="primary"
            onClick={() => action.run(() => openWindow({ kind: "terminal", terminal }))}
          >
            Show its terminal
          </Button>
        </Empty>
      )}
      {!terminal && !undecided && <Transcript operation={id} agent={operation.profile} />}
      <div className="run-foot v">
        <ErrorPanel error={action.error} onDismiss={action.clear} />
        <ErrorPanel error={operation.archived ? null : operation.failure} />
        <Notices operation={operation} action={action} />
        {request && (
          <RequestCard
            key={request.id}
            approval={request}
            operation={operation}
            others={others.length}
            keyed={!stopping}
          />
        )}
        {status === "landed" && <p className="h sm t2">This run has landed, so its conversation is closed.</p>}
        {status !== "landed" && !terminal && !undecided && <Steer operation={operation} />}
      </div>
    </Page>
  );
}
