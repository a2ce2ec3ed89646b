import type { Operation } from "@contracts";
import { DECISION, Icon, Lines, moment, plural, Since, shortId, Visible, visible } from "../kit";
import { standingOf } from "../pull/words";
import { hasEnded, isMoving, isUndecided, nearingOf, pullOf, requestsOf, useStore, visitOf } from "../state";
import { TimeLeft } from "./CheckProgress";
import { Waiting } from "./Waiting";

const CHORES = {
  save: "Saving its work",
  rewind: "Rewinding",
  archive: "Archiving",
  restore: "Restoring its worktree",
  sync: "Syncing",
};
const WAITS: Record<string, string> = {
  question: "Waiting for your answer",
  budget: "Stopped at a limit",
  handoff: "Waiting for your approval",
  step: "Waiting for your decision",
};

type Props = { operation: Operation; sized?: boolean };

/** In a line, what a run is doing now or how it came to rest. With `sized`, a review says how large it is. */
export function Outcome(props: Props) {
  const step = visitOf(props.operation)?.step;
  return (
    <>
      {step && <span className="at-step">{step}: </span>}
      <Doing {...props} />
    </>
  );
}

/** The same, where a factory's step is named already. */
export function Doing({ operation, sized }: Props) {
  const { status, verdict, failure, target, halting, chore, waiting, silent_since } = operation;
  const activity = useStore((state) => (isMoving(status) ? state.activity.get(operation.id) : undefined));
  const change = operation.changes[0];
  if (halting) return "Stopping";
  if (chore) return CHORES[chore.kind];
  if (isUndecided(operation) && (status === "running" || status === "blocked")) {
    const { entrants } = operation;
    const finished = entrants.filter((entrant) => entrant.status === "review" || hasEnded(entrant.status)).length;
    return status === "blocked" ? "An entrant waits for you" : `${finished} of ${entrants.length} have finished`;
  }
  const visit = visitOf(operation);
  if (status === "blocked" && requestsOf(operation).length === 0 && operation.children.length > 0)
    return `A ${visit?.kind === "parallel" ? "branch" : "sub-task"} waits for you`;
  if (status === "running" && visit?.kind === "parallel") {
    const branches = operation.children.filter((child) => visit.branches.includes(child.operation));
    const ended = branches.filter((child) => child.status === "review" || hasEnded(child.status));
    return `${ended.length} of ${branches.length} branches have ended`;
  }
  if (status === "queued" && waiting) return <Waiting wait={waiting} />;
  if (status === "running" && silent_since !== null)
    return (
      <>
        No sign of work for <Since at={silent_since} />
      </>
    );
  const near = nearingOf(operation).length > 0 && <Icon name="flag" tone="attention" small label="Near a limit" />;
  const checks = status === "verifying" || status === "landing" ? (change?.checks ?? []) : [];
  const running = checks.find((check) => check.status === "running");
  const held = checks.find((check) => check.status === "pending" && check.note);
  if (running?.expected_ms)
    return (
      <>
        Checking{" "}
        <code>
          <Visible text={running.name} />
        </code>
        , <TimeLeft check={running} />
      </>
    );
  if (held && !running)
    return (
      <>
        <code>
          <Visible text={held.name} />
        </code>{" "}
        <Visible text={held.note ?? ""} />
      </>
    );
  const pull = pullOf(operation);
  if (activity?.verb)
    return (
      <>
        {near}
        {activity.verb}{" "}
        <code>
          <Visible text={activity.object} />
        </code>
      </>
    );
  switch (status) {
    case "queued":
      return "Preparing its worktree";
    case "running":
      return <>{near}Working</>;
    case "paused":
      return "Held until you resume it";
    case "blocked":
      return WAITS[requestsOf(operation)[0]?.subject.kind ?? ""] ?? "Waiting for your permission";
    case "verifying":
      return "Checking the merged tree";
    case "proposed": {
      const problem = operation.upstream?.problem;
      return (
        <>
          {problem && <Icon name="flag" tone="attention" small label="Not up to date" />}
          <code>#{pull?.number}</code>: <Visible text={problem?.message ?? (pull ? standingOf(pull) : "")} />
        </>
      );
    }
    case "landing":
      if (operation.upstream) return `Pushing to ${operation.upstream.remote.repository}`;
      return (
        <>
          Landing on <code>{target}</code>
        </>
      );
    case "landed":
      return (
        <>
          On <code>{target}</code> as <code>{shortId(change?.landed ?? "")}</code> at{" "}
          <code>{moment(operation.status_at)}</code>
        </>
      );
    case "completed":
      return operation.purpose ? "Finished" : "Finished with nothing to land";
    case "review": {
      const reason = verdict?.reasons[0];
      // A risk class says how much, and its finding says what.
      const found = reason?.key.startsWith("risk:") && verdict?.findings.find(({ risk }) => risk === verdict.risk);
      const cause = found ? visible(found.message.replaceAll("`", "")) : reason?.title;
      const why =
        failure?.message ??
        (verdict ? [DECISION[verdict.decision].word, cause].filter(Boolean).join(": ") : "Not checked yet");
      if (!sized || !change) return why;
      return (
        <>
          {why.replace(/\.$/, "")}. {plural(change.stat.files, "file")} <Lines stat={change.stat} />
        </>
      );
    }
    default: {
      const saved = change?.checkpoints.at(-1);
      const why = failure?.message.replace(/\.$/, "") ?? "Stopped";
      return saved ? `${why}. Work is saved at checkpoint ${saved.number}` : why;
    }
  }
}
