import type { Operation } from "@contracts";
import { lazy, Suspense, useEffect, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { RequestCard } from "../approval/RequestCard";
import { useGauges } from "../budget/RunBudget";
import { Comparison } from "../contest/Comparison";
import { FlowView } from "../flow/FlowView";
import { dropQuestion, showInRun, useRunView } from "../flow/view";
import { HandOver } from "../handoff/HandOver";
import { openInEditor, openWindow } from "../host";
import { Button, Confirm, Empty, ErrorPanel, lookOf, Page, StateTag, shortId, useKeys } from "../kit";
import { ImproveDialogs } from "../library/improve/RunActions";
import { ReceiptDialog } from "../review/Receipt";
import { canHandOver } from "../runs/actions";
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
  const { id, status, flow, parent, children } = operation;
  const { asking } = useRunView(id);
  const done = () => showInRun(id, { asking: null });
  // A question that was left open is not asked again on coming back.
  useEffect(() => () => dropQuestion(id), [id]);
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
  // What its branches and sub-tasks ask is answered here too.
  const helpers = useStore(
    useShallow(({ operations }) => children.flatMap((child) => operations.get(child.operation) ?? [])),
  );
  const [request, ...others] = [operation, ...helpers]
    .flatMap((asker) => requestsOf(asker).map((approval) => ({ asker, approval })))
    .sort((a, b) => a.approval.opened_at - b.approval.opened_at);
  const undecided = isUndecided(operation);
  // Bound here, so that they work while the inspector that shows them is closed.
  useKeys(
    {
      d: () => go({ screen: "review", operation: id }),
      e: () => openInEditor(id).catch(report),
      h: canHandOver(operation) && (() => showInRun(id, { asking: "hand" })),
      r: chooseCheckpoint,
      t: mayUseTerminals && (() => openShellIn(operation)),
    },
    !undecided,
  );
  const work = (
    <>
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
      {!terminal && !undecided && <Transcript operation={operation} />}
    </>
  );
  return (
    <Page
      title={operation.title}
      parent={parent ? { label: "Parent run", route: { screen: "run", operation: parent } } : PARENT}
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
      {!undecided && !flow && <Steps operation={operation} />}
      {operation.entrants.length > 0 && <Comparison operation={operation} action={action} />}
      {flow ? (
        <FlowView operation={operation} flow={flow}>
          {work}
        </FlowView>
      ) : (
        work
      )}
      <div className="run-foot v">
        <ErrorPanel error={action.error} onDismiss={action.clear} />
        <ErrorPanel error={operation.archived ? null : operation.failure} />
        <Notices operation={operation} action={action} />
        {request && (
          <RequestCard
            key={request.approval.id}
            approval={request.approval}
            operation={request.asker}
            others={others.length}
            keyed={!stopping && !asking}
          />
        )}
        {status === "landed" && <p className="h sm t2">This run has landed, so its conversation is closed.</p>}
        {status !== "landed" && !terminal && !undecided && <Steer operation={operation} />}
      </div>
      <ImproveDialogs operation={operation} />
      {asking === "hand" && <HandOver operation={operation} onClose={done} />}
      {asking === "receipt" && <ReceiptDialog operation={id} onClose={done} />}
    </Page>
  );
}
