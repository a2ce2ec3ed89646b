import type { Operation, Verdict } from "@contracts";
import {
  Button,
  DECISION,
  ErrorPanel,
  Icon,
  type Look,
  lookOf,
  moment,
  plural,
  RiskTag,
  STATUS,
  shortId,
  Visible,
  visible,
  Words,
} from "../kit";
import { canSync, sync } from "../pull/actions";
import { standingOf } from "../pull/words";
import { pullOf, useAction } from "../state";
import { checkKey, checksOf, conflicts } from "./decision";
import type { ReviewState } from "./useReview";

function verdictSays(verdict: Verdict, target: string): string {
  const { decision, checks } = verdict;
  if (conflicts(verdict))
    return `A conflict in text goes back to the agent. If one remains, send it back, or merge ${target} in the run’s worktree and verify again.`;
  const counted = (...statuses: string[]) =>
    checks.filter(({ kind, status }) => kind === "check" && statuses.includes(status)).length;
  const [skipped, deferred] = [counted("skipped"), counted("deferred")];
  const ran = checks.filter(({ kind }) => kind === "check").length - skipped - deferred;
  const others = `${skipped ? ` ${skipped} skipped.` : ""}${deferred ? ` ${deferred} will run at landing.` : ""}`;
  switch (decision) {
    case "reject":
      return `It cannot land as it is. Send it back${verdict.is_final ? "" : ", or override with a reason"}.`;
    case "needs_more_info":
      return "Evidence is missing. Approving accepts the gap.";
    case "sandbox_only":
      return "It changes the rules that agents work under, so it lands only if you promote it.";
    case "needs_approval":
      return ran === 0
        ? `No check ran, so nothing shows that it works.${others}`
        : `Nothing new fails, but it needs your judgement.${others}`;
    default:
      return ran === 0
        ? `No check had to run.${others}`
        : `${plural(ran, "check")} passed on the change merged with ${target}.${others}`;
  }
}

function headline(operation: Operation): Look & { says: string } {
  const { status, verdict, target, changes } = operation;
  const consent = changes[0]?.consent;
  const of = (says: string) => ({ ...STATUS[status], says });
  switch (status) {
    case "landed":
      return of(`On ${target} as ${shortId(changes[0]?.landed ?? "")} at ${moment(operation.status_at)}.`);
    case "proposed": {
      const pull = pullOf(operation);
      return { ...lookOf(operation), says: pull ? `Pull request #${pull.number}: ${standingOf(pull)}.` : "" };
    }
    case "landing":
      if (operation.upstream)
        return of(`Pushing to ${operation.upstream.remote.repository}, after any check that is still due.`);
      return of(
        `In the merge queue for ${target}. If that has moved, or others land with it, the checks run again first.`,
      );
    case "verifying":
      return of(`Reeve is checking the change merged with ${target}.`);
    case "queued":
    case "running":
    case "blocked":
    case "paused":
      return of("The agent has not finished. This is its worktree as it is now, unchecked.");
    case "completed":
      return of("The agent finished and changed nothing.");
    case "review":
      if (!verdict)
        return {
          icon: "unknown",
          tone: "attention",
          word: "Not checked",
          says: "No check has judged this change yet.",
        };
      if (!consent) return { ...DECISION[verdict.decision], says: verdictSays(verdict, target) };
      return {
        icon: "review",
        tone: "attention",
        word: consent.override_reason ? "Overridden" : "Approved",
        says: `Approved at ${moment(consent.at)}, and not landed yet.`,
      };
    default:
      return of("The work so far is kept. Verify it to make it ready to land.");
  }
}

/** The verdict with every reason for it, or where the run stands without one. */
export function Banner({ review: { operation, place } }: { review: ReviewState }) {
  const { icon, tone, word, says } = headline(operation);
  const verdict = operation.status === "review" ? operation.verdict : null;
  const checks = checksOf(operation);
  const { failure } = operation;
  const { run, busy, error } = useAction();
  const unsynced = error ?? operation.chore_failure;
  const lapsed = failure?.code === "change_differs" && `${failure.message}. ${failure.hint ?? ""}`;
  const syncing = canSync(operation) && (
    <Button needs="control" disabled={busy} onClick={() => run(() => sync(operation.id))}>
      Sync
    </Button>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls when there are many reasons
    <section className="review-verdict" data-tone={tone} aria-label="Verdict" tabIndex={0}>
      <Icon name={icon} tone={tone} />
      <div className="h wrap" role="status">
        <h2 className="subject">{word}</h2>
        {operation.verdict && <RiskTag risk={operation.verdict.risk} long />}
        <span className={`prose ${lapsed ? "attention" : "t2"}`}>
          <Words text={visible(lapsed || says)} />
        </span>
      </div>
      {verdict && verdict.reasons.length > 0 && (
        <ul aria-label="Reasons">
          {verdict.reasons.map(({ key, title, detail }) => {
            const check = checks.find(({ name, log }) => log && key.slice(key.indexOf(":") + 1) === name);
            return (
              <li key={key} className="prose">
                <b>
                  <Visible text={title} />
                </b>
                <Words text={visible(detail)} />{" "}
                {check && (
                  <button type="button" className="link" onClick={() => place.setState({ output: checkKey(check) })}>
                    Show output
                  </button>
                )}
              </li>
            );
          })}
        </ul>
      )}
      <ErrorPanel error={lapsed ? null : failure} safe={failure?.hint ? undefined : "The change is kept."}>
        {failure?.code === "push_rejected" && syncing}
      </ErrorPanel>
      <ErrorPanel error={unsynced}>{syncing}</ErrorPanel>
    </section>
  );
}
