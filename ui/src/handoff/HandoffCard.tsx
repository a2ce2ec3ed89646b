import type { Handoff, HandoffOutcome, HandoffReport } from "@contracts";
import { Suspense } from "react";
import { later } from "../app/later";
import { Facts, Icon, type Look, STATUS, State, Visible, visible, Words } from "../kit";
import { roleName } from "../state";
import { openArtifact } from "./Artifact";
import "./handoff.css";

/** An outcome is the agent's word, so none is green. */
export const OUTCOMES: Record<HandoffOutcome, Look> = {
  done: { icon: "tick", tone: "t2", word: "Says it is done" },
  changes_requested: { icon: "loop", tone: "t2", word: "Asks for changes" },
  blocked: { icon: "flag", tone: "attention", word: "Says it is blocked" },
};

const STATUSES: Record<Handoff["status"], Look> = {
  accepted: { icon: "tick", tone: "pass", word: "Accepted" },
  rejected: { ...STATUS.failed, word: "Rejected" },
  blocked: { icon: "flag", tone: "attention", word: "Blocked" },
};

export const senderOf = ({ role, from }: Handoff) => (role ? roleName(role) : from);

/** What one agent passed on. With `pending`, it waits for a person and has no status yet. */
export function HandoffCard({ handoff, pending }: { handoff: Handoff; pending?: boolean }) {
  const { report, status, problem, role, from, to, decided_by, by_reeve } = handoff;
  const refused = !pending && status === "rejected";
  return (
    <article className="handoff card" aria-label={`Handoff from ${senderOf(handoff)}`}>
      <header className="h wrap">
        <Icon name="handoff" tone="t2" />
        <b>Handoff</b>
        <span className="h tight t2">
          <span className="cut">{senderOf(handoff)}</span>
          {role && <span className="cut t3">{from}</span>}
          {to && !refused && (
            <>
              <Icon name="arrow" tone="t3" small label="to" />
              <span className="cut">{to}</span>
            </>
          )}
        </span>
        <span className="end h">
          <span className="t3">{by_reeve ? "written by Reeve" : report && "its word, not evidence"}</span>
          {!pending && <State look={STATUSES[status]} />}
        </span>
      </header>
      <Facts
        facts={{
          Why: problem && <Said text={problem} />,
          ...(report && factsOf(report, handoff)),
          [refused ? "Refused" : "Approved"]: decided_by && `By a person (${decided_by})`,
        }}
      />
    </article>
  );
}

function factsOf(report: HandoffReport, { files, by_reeve }: Handoff) {
  const { outcome, summary, decisions, blockers, criteria, ties, tasks, verifications, next_action } = report;
  const stated = [...new Set([...criteria, ...ties.map(({ criterion }) => criterion)])];
  const paths = [...new Set([...report.artifacts, ...files.map(({ name }) => name)])];
  return {
    Outcome: !by_reeve && <State look={OUTCOMES[outcome]} />,
    Summary: summary && <Summary text={summary} />,
    Blockers: list(blockers),
    Decisions: list(decisions),
    Criteria: stated.length > 0 && (
      <ul className="points">
        {stated.map((text) => (
          <li key={text}>
            <Said text={text} />
            {ties.map(
              ({ criterion, evidence }, at) =>
                criterion === text && (
                  <p key={at} className="t3">
                    Cites{" "}
                    <code className="t2">
                      <Visible text={evidence} />
                    </code>
                  </p>
                ),
            )}
          </li>
        ))}
      </ul>
    ),
    Tasks: list(tasks),
    Verified:
      verifications.length > 0 &&
      verifications.map(({ command, tool, passed }, at) => (
        <p key={at}>
          <code>
            <Visible text={command || (tool ?? "")} />
          </code>{" "}
          <span className="t3">{passed ? "passed" : "failed"}</span>
        </p>
      )),
    Artifacts: paths.length > 0 && (
      <div className="h tight wrap">
        {paths.map((path) => {
          const file = files.find(({ name }) => name === path);
          const name = <code className="cut">{visible(path)}</code>;
          return file ? (
            <button key={path} type="button" className="tag" title="Open" onClick={() => openArtifact(file)}>
              <Icon name="clip" small />
              {name}
            </button>
          ) : (
            <span key={path} className="tag">
              {name}
            </span>
          );
        })}
      </div>
    ),
    Next: next_action && <Said text={next_action} />,
  };
}

const list = (texts: string[]) =>
  texts.length > 0 && (
    <ul className="points">
      {texts.map((text, at) => (
        <li key={at}>
          <Said text={text} />
        </li>
      ))}
    </ul>
  );

/** A summary may be a whole plan. Its parser is too large for the start-up bundle, which has this card. */
export const Formatted = later(async () => (await import("../transcript/Markdown")).Markdown);

export function Summary({ text }: { text: string }) {
  return (
    <Suspense fallback={<Said text={text} />}>
      <Formatted text={text} />
    </Suspense>
  );
}

export function Said({ text }: { text: string }) {
  return (
    <p className="prose">
      <Words text={visible(text.trim())} />
    </p>
  );
}
