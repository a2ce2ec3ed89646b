import type { Operation } from "@contracts";
import { DECISION, Lines, moment, plural, shortId, Visible } from "../kit";
import { isMoving, requestsOf, useStore } from "../state";

/** In a line, what a run is doing now or how it came to rest. With `sized`, a review says how large it is. */
export function Outcome({ operation, sized }: { operation: Operation; sized?: boolean }) {
  const { status, verdict, failure, target, halting } = operation;
  const activity = useStore((state) => (isMoving(status) ? state.activity.get(operation.id) : undefined));
  const change = operation.changes[0];
  if (halting) return "Stopping";
  if (activity?.verb)
    return (
      <>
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
      return "Working";
    case "blocked":
      return requestsOf(operation)[0]?.subject.kind === "question"
        ? "Waiting for your answer"
        : "Waiting for your permission";
    case "verifying":
      return "Checking the merged tree";
    case "landing":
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
      return "Finished with nothing to land";
    case "review": {
      const why =
        failure?.message ??
        (verdict
          ? [DECISION[verdict.decision].word, verdict.reasons[0]?.title].filter(Boolean).join(": ")
          : "Not checked yet");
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
