import type { Operation, PullRequest } from "@contracts";
import { plural } from "../kit";
import { isNew } from "../state";

/** Where a pull request stands, in a few words: first whatever waits for a person. */
export function standingOf({ checks, comments, conflicts, draft, base }: PullRequest): string {
  const [failures, remarks] = [checks.filter(isNew).length, comments.filter(isNew).length];
  const news = [
    conflicts && `conflicts with ${base}`,
    failures > 0 && `${plural(failures, "check")} failed`,
    remarks > 0 && plural(remarks, "new comment"),
  ].filter(Boolean);
  if (news.length > 0) return news.join(", ");
  const has = (status: string) => checks.some((check) => check.status === status);
  if (has("pending")) return "CI is running";
  if (has("failed")) return "CI has failed";
  return `${has("passed") ? "CI passed, " : ""}${draft ? "still a draft" : "waits to be merged"}`;
}

/** What landing does for this run: on a button, after "Approve and", and in a sentence. */
export function landingOf({ upstream, target }: Operation) {
  if (!upstream) return { does: "Land", verb: "land", says: `Lands on ${target} as one commit.`, opens: false };
  const { pull, remote } = upstream;
  if (!pull || pull.state === "merged")
    return {
      does: "Open pull request",
      verb: "open",
      says: `Pushes to ${remote.repository} and opens a pull request. That also approves later pushes that raise no new objection.`,
      opens: true,
    };
  const [does, verb] = pull.state === "closed" ? ["Reopen", "reopen"] : ["Push to", "push"];
  return { does: `${does} #${pull.number}`, verb, says: `Pushes this change to #${pull.number}.`, opens: false };
}
