import type { Gauge, Operation } from "@contracts";
import { Remembered } from "../approval/Grants";
import { Footprint, RunBudget } from "../budget/RunBudget";
import { Children } from "../flow/VisitDetails";
import { showInRun } from "../flow/view";
import { call, copyText, openInEditor, openWindow } from "../host";
import {
  Button,
  clock,
  confirmLink,
  count,
  ErrorPanel,
  Facts,
  INSTANCE,
  moment,
  Part,
  Path,
  PERMISSIONS,
  State,
  shortId,
  Visible,
  visible,
  Words,
} from "../kit";
import { ImproveRun } from "../library/improve/RunActions";
import { Given } from "../memory/InRun";
import { canSync, sync } from "../pull/actions";
import { PullParts } from "../pull/PullParts";
import { Related } from "../pull/Related";
import { canHandOver, canLearnFrom } from "../runs/actions";
import { Clashes } from "../runs/Clashes";
import { Changes, Checks, Elapsed, Spend } from "../runs/facts";
import {
  announce,
  go,
  isUndecided,
  type Query,
  report,
  roleName,
  useAction,
  useAuthority,
  useLive,
  useRuntime,
  useStore,
} from "../state";
import { useDetails } from "../workspace/details";
import { Checkpoints } from "./Checkpoints";

export function openShellIn({ workspace, id }: Operation) {
  import("../terminal").then(({ openShell }) => openShell(workspace, id)).catch(report);
}

const INSTANCES_SHOWN = 8;

export function RunDetails({ operation, budget }: { operation: Operation; budget: Query<Gauge[]> }) {
  const { id, usage, instances, command, slot, ports } = operation;
  const change = operation.changes[0];
  const last = instances.at(-1);
  const subtasks = operation.children.filter(({ purpose }) => purpose === "subtask");
  const runtime = useRuntime(last?.runtime);
  const { run, error, clear } = useAction();
  const copyPath = () => run(() => copyText(operation.worktree).then(() => announce("Copied the worktree’s path")));
  // Its gauges take a moment, and would push every button down as they came.
  if (useLive() && budget.loading && !budget.data && !budget.error) return null;
  return (
    <>
      <PullParts operation={operation} />
      <Part title="Usage">
        <Facts
          facts={{
            Cost: <Spend operation={operation} />,
            Input: usage.input_tokens > 0 && (
              <>
                <code>{count(usage.input_tokens)}</code>{" "}
                <span className="t3">
                  tokens, <code>{count(usage.cached_tokens)}</code> cached
                </span>
              </>
            ),
            Output: usage.output_tokens > 0 && (
              <>
                <code>{count(usage.output_tokens)}</code> <span className="t3">tokens</span>
              </>
            ),
            Time: (
              <>
                <Elapsed operation={operation} />{" "}
                <span className="t3">
                  from <code>{moment(operation.created_at)}</code>
                </span>
              </>
            ),
            "Paid by": last?.account,
          }}
        />
        <Footprint operation={operation} />
      </Part>
      <RunBudget operation={operation} budget={budget} />
      <Clashes operation={operation} />
      <Related operation={operation} />
      <Asked operation={operation} />
      {!isUndecided(operation) && (
        <>
          <Part title="Branch">
            <Facts
              facts={{
                Name: <code>{operation.branch}</code>,
                Target: (
                  <code>
                    {operation.target} <span className="t3">{shortId(change?.base ?? "")}</span>
                  </code>
                ),
                Changes: <Changes operation={operation} />,
                Worktree: !operation.archived && (
                  <button type="button" className="h copy-path" onClick={copyPath}>
                    <span className="unseen">Copy the path</span>
                    <Path path={operation.worktree} />
                  </button>
                ),
                Slot: slot !== null && <code title="$REEVE_SLOT">{slot}</code>,
                Ports: ports && <code>{`${ports.first}–${ports.last}`}</code>,
                Landing: operation.land && operation.status !== "landed" && "As soon as it may",
              }}
            />
            <div className="h tight wrap">
              <Button hint="d" onClick={() => go({ screen: "review", operation: id })}>
                View diff
              </Button>
              <Button hint="t" needs="terminal" disabled={!!operation.archived} onClick={() => openShellIn(operation)}>
                Open shell
              </Button>
              <Button
                hint="e"
                needs="control"
                disabled={!!operation.archived}
                onClick={() => run(() => openInEditor(id))}
              >
                Open in editor
              </Button>
              {canSync(operation) && !operation.upstream?.pull && (
                <Button needs="control" disabled={!!operation.chore} onClick={() => run(() => sync(id))}>
                  Sync
                </Button>
              )}
            </div>
            <ErrorPanel error={error} onDismiss={clear} />
          </Part>
          <Checkpoints operation={operation} />
          <Preview operation={operation} />
        </>
      )}
      {change && change.checks.length > 0 && (
        <Part title="Checks on the merged tree" note="run by Reeve">
          <Checks checks={change.checks} />
        </Part>
      )}
      <Given operation={operation} />
      <Part title="Agent" note={last?.runtime_version && <code className="xs cut">{last.runtime_version}</code>}>
        <Facts
          facts={{
            Profile: isUndecided(operation)
              ? `Best of ${operation.entrants.length}`
              : !operation.flow && operation.profile,
            Roles: operation.flow?.cast.map(({ role, profile }) => (
              <div key={role}>
                <span className="t3">{roleName(role)}</span> {profile}
              </div>
            )),
            Model: last?.model && <code>{last.model}</code>,
            Sandbox: operation.unconfined && <span className="attention">None: it has all your own access</span>,
            Priority: operation.priority !== 0 && operation.priority,
            Runtime: runtime?.label ?? last?.runtime,
            Command: command && (
              <code>
                <Visible text={command} />
              </code>
            ),
            Permissions:
              runtime?.capabilities.permissions && PERMISSIONS.find(([mode]) => mode === operation.permissions)?.[1],
          }}
        />
        <Button
          icon="handoff"
          hint="h"
          needs="control"
          disabled={!canHandOver(operation)}
          onClick={() => showInRun(id, { asking: "hand" })}
        >
          Hand to another agent
        </Button>
      </Part>
      <Remembered operation={operation} />
      {canLearnFrom(operation) && (
        <Part title="Learn from it">
          <div className="h tight wrap">
            <ImproveRun operation={operation} />
          </div>
        </Part>
      )}
      {subtasks.length > 0 && (
        <Part title="Sub-tasks" note={subtasks.length}>
          <Children label="Sub-tasks" runs={subtasks} brief />
        </Part>
      )}
      {instances.length > 0 && (
        <Part title="Instances" note={instances.length}>
          <ul className="sm">
            {instances.slice(-INSTANCES_SHOWN).map((instance) => (
              <li key={instance.id} className="h instance">
                <State look={INSTANCE[instance.status]} />
                <span className="cut t3">{instance.step ?? instance.profile}</span>
                <code className="end xs t3">
                  {clock(instance.started_at)}
                  {instance.ended_at !== null && `–${clock(instance.ended_at)}`}
                </code>
              </li>
            ))}
          </ul>
        </Part>
      )}
    </>
  );
}

function Asked({ operation: { criteria, scope, flow } }: { operation: Operation }) {
  return Object.entries({ "Acceptance criteria": [...criteria, ...(flow?.criteria ?? [])], Scope: scope }).map(
    ([title, lines]) =>
      lines.length > 0 && (
        <Part key={title} title={title}>
          <p className="prose">
            <Words text={visible(lines.join("\n"))} />
          </p>
        </Part>
      ),
  );
}

function Preview({ operation: { id, workspace, status } }: { operation: Operation }) {
  const command = useDetails(useStore(({ workspaces }) => workspaces.find((each) => each.id === workspace))).data
    ?.policy.preview;
  const docked = useAuthority("terminal");
  const preview = useStore(({ terminals }) =>
    terminals.findLast((each) => each.operation === id && each.kind === "preview"),
  );
  const { run, busy, error } = useAction();
  if (!preview && (!command || status === "landed")) return null;
  const url = preview?.exit_code === null ? preview.url : null;
  const showOutput = (terminal: string) =>
    run(async () =>
      docked ? (await import("../terminal")).showTerminal(terminal) : openWindow({ kind: "terminal", terminal }),
    );
  return (
    <Part title="Preview" note={preview && preview.exit_code !== null && `exited with ${preview.exit_code}`}>
      {url ? (
        <button type="button" className="link mono" onClick={() => confirmLink(url)}>
          {url}
        </button>
      ) : (
        <p>
          Runs{" "}
          <code>
            <Visible text={command ?? ""} />
          </code>{" "}
          in this worktree, on a port of its own.
        </p>
      )}
      <div className="h tight wrap">
        {!url && (
          <Button
            needs="control"
            disabled={busy || status === "queued"}
            onClick={() => run(() => call("terminal.preview", { operation: id }))}
          >
            Start preview
          </Button>
        )}
        {preview && <Button onClick={() => showOutput(preview.id)}>Show output</Button>}
        {preview && url && (
          <Button
            needs="control"
            disabled={busy}
            onClick={() => run(() => call("terminal.stop_preview", { operation: id }))}
          >
            Stop preview
          </Button>
        )}
      </div>
      <ErrorPanel error={error} />
    </Part>
  );
}
