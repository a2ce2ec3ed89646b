import type { CheckRun, Finding } from "@contracts";
import { lazy, Suspense, useState } from "react";
import { call } from "../host";
import {
  Button,
  CHECK,
  duration,
  ErrorPanel,
  Facts,
  Icon,
  moment,
  onKeys,
  Part,
  Path,
  shortId,
  showInspector,
  useInspector,
  Visible,
  visible,
  Warning,
  Words,
} from "../kit";
import { Proposed } from "../memory/InRun";
import { PullParts } from "../pull/PullParts";
import { Related } from "../pull/Related";
import { CheckProgress } from "../runs/CheckProgress";
import { CheckHint } from "../runs/facts";
import { RunLink } from "../runs/RunLink";
import { report, useAction } from "../state";
import { Claims, Criteria } from "./Claims";
import { checkKey, checksOf } from "./decision";
import { Loop } from "./Loop";
import { refOfFinding } from "./lines";
import { useContents } from "./load";
import { closeDraft, setTyped } from "./place";
import type { Spot } from "./rows";
import { Tests } from "./Tests";
import type { ReviewState } from "./useReview";

const ReceiptDialog = lazy(async () => ({ default: (await import("./Receipt")).ReceiptDialog }));

type Props = { review: ReviewState };

/** As a drawer, the evidence lies over what it points to. */
const uncover = () => showInspector(useInspector.getState().docked);

export function Evidence({ review }: Props) {
  const { operation } = review;
  return (
    <>
      <PullParts
        operation={operation}
        onShow={(path, line) => {
          review.show({ path, at: line ? { side: "new", line } : undefined });
          uncover();
        }}
      />
      <Checks review={review} />
      <Findings review={review} />
      <Criteria operation={operation} />
      <Claims operation={operation} />
      <Proposed operation={operation} />
      <Related operation={operation} />
      <Comments review={review} />
      {operation.verdict && <Loop verdict={operation.verdict} />}
      <Checked review={review} />
      <Message review={review} />
    </>
  );
}

export function outcomeOf({ status, exit_code }: CheckRun, target: string): string {
  if (status === "failing_on_target") return `Already failing on ${target}`;
  return status === "failed" && exit_code !== null ? `Failed, exit ${exit_code}` : CHECK[status].word;
}

function Checks({ review: { operation, place } }: Props) {
  const open = place(({ output }) => output);
  const checks = checksOf(operation);
  const { verdict, status } = operation;
  const stale = !verdict && status !== "verifying" && checks.length > 0;
  return (
    <Part title={stale ? "Checks on an earlier tree" : "Checks on the merged tree"} note="run by Reeve">
      {checks.length > 0 && (
        <ul aria-label="Checks">
          {checks.map((check) => {
            const key = checkKey(check);
            return (
              <li key={key}>
                <button
                  type="button"
                  className="review-item h"
                  aria-expanded={open === key}
                  onClick={() => {
                    place.setState({ output: open === key ? null : key });
                    uncover();
                  }}
                >
                  <Icon name={CHECK[check.status].icon} tone={CHECK[check.status].tone} />
                  <code className="cut name">
                    <Visible text={check.name} />
                  </code>
                  {check.kind !== "check" && <span className="tag">{check.kind}</span>}
                  <span className="cut t2">{outcomeOf(check, operation.target)}</span>
                  {check.duration_ms !== null && <code className="end xs t3">{duration(check.duration_ms)}</code>}
                </button>
                <CheckProgress check={check} />
                <Tests tests={check.tests} brief />
                <CheckHint hint={check.hint} />
              </li>
            );
          })}
        </ul>
      )}
      {verdict && !checks.some(({ kind }) => kind === "check") && (
        <Warning>
          <b>No checks ran</b>
          <span className="t2">
            Nothing was built or tested. Add checks in the workspace’s settings, or with <code>reeve init</code>.
          </span>
        </Warning>
      )}
      {!verdict && checks.length === 0 && <p>None has run yet.</p>}
    </Part>
  );
}

function Pointer({ review, spot, children }: Props & { spot: Spot; children: React.ReactNode }) {
  return (
    <button
      type="button"
      className="review-item"
      disabled={!review.files.has(spot.path)}
      onClick={() => {
        review.show(spot);
        uncover();
      }}
    >
      <span className="prose">{children}</span>
      {spot.path && <Path className="xs t3" path={spot.at ? `${spot.path}:${spot.at.line}` : spot.path} />}
    </button>
  );
}

export const findingSpots = (findings: Finding[]): Spot[] =>
  findings.map((finding) => ({ path: finding.path ?? "", at: refOfFinding(finding) }));

const FINDINGS_LISTED = 50;

function Findings({ review }: Props) {
  const { findings } = review;
  if (findings.length === 0) return null;
  const spots = findingSpots(findings.slice(0, FINDINGS_LISTED));
  return (
    <Part
      title="Gate findings"
      note={spots.length < findings.length ? `${spots.length} of ${findings.length}` : findings.length}
    >
      <ul>
        {spots.map((spot, at) => (
          <li key={at} className="review-pointer">
            <Icon name="flag" tone={findings[at]?.rejects ? "fail" : "attention"} />
            <Pointer review={review} spot={spot}>
              <Words text={visible(findings[at]?.message ?? "")} />
            </Pointer>
          </li>
        ))}
      </ul>
    </Part>
  );
}

/** Also those on files that the change no longer touches, which have no other place. */
function Comments({ review }: Props) {
  const { place } = review;
  const contents = useContents(({ contents }) => contents);
  const drafts = place(({ drafts }) => drafts);
  if (review.comments.length + drafts.length === 0) return null;
  return (
    <Part title="Your comments" note={`${review.comments.length} pending`}>
      <ul>
        {review.commentsNow(contents).map(({ id, path, text, ...at }) => (
          <li key={id} className="review-pointer">
            <Icon name="comment" tone="t2" />
            <Pointer review={review} spot={{ path, at }}>
              {text}
            </Pointer>
            <Button
              variant="quiet"
              icon="close"
              label="Delete the comment"
              needs="control"
              onClick={() => review.uncomment(id).catch(report)}
            />
          </li>
        ))}
        {drafts.map(({ id, path, ...at }) => (
          <li key={`draft ${id}`} className="review-pointer">
            <Icon name="comment" tone="t3" />
            <Pointer review={review} spot={{ path, at }}>
              <span className="t2">Not saved yet</span>
            </Pointer>
            <Button variant="quiet" icon="close" label="Discard the draft" onClick={() => closeDraft(place, id)} />
          </li>
        ))}
      </ul>
    </Part>
  );
}

function Checked({ review: { operation } }: Props) {
  const { id, verdict, target, status, changes } = operation;
  const { run, busy, error } = useAction();
  const [receipt, showReceipt] = useState(false);
  if (!verdict) return null;
  const together = verdict.batch?.operations.filter((other) => other !== id) ?? [];
  const consent = changes[0]?.consent;
  const number = changes[0]?.checkpoints.find(({ commit }) => commit === verdict.checkpoint)?.number;
  const again = status === "review" && (
    <Button
      variant="quiet"
      className="review-aside"
      needs="control"
      disabled={busy}
      onClick={() => run(() => call("operation.verify", { operation: id }))}
    >
      Check again
    </Button>
  );
  const named = (name: string | number | undefined, commit: string) => (
    <code title={commit}>
      <Visible text={String(name ?? "")} /> <span className="t3">{shortId(commit)}</span>
    </code>
  );
  return (
    <Part title="What was checked" note={again}>
      <Facts
        facts={{
          Tree: <code title={verdict.tree}>{verdict.tree.slice(0, 12)}</code>,
          "Merged onto": named(target, verdict.onto),
          Checkpoint: named(number, verdict.checkpoint),
          Checked: <code>{moment(verdict.at)}</code>,
          Approved: consent && <code>{moment(consent.at)}</code>,
          Override: consent?.override_reason,
        }}
      />
      {together.length > 0 && <p>Checked together with</p>}
      {together.length > 0 && (
        <div className="quote sm">
          {together.map((other) => (
            <RunLink key={other} id={other} />
          ))}
        </div>
      )}
      {verdict.notes.map((note, at) => (
        <p key={at} className="quote prose">
          <Words text={visible(note)} />
        </p>
      ))}
      <Button onClick={() => showReceipt(true)}>Receipt</Button>
      <Suspense>{receipt && <ReceiptDialog operation={id} onClose={() => showReceipt(false)} />}</Suspense>
      <ErrorPanel error={error} />
    </Part>
  );
}

function Message({ review: { operation, place } }: Props) {
  const { id, status, verdict, changes } = operation;
  const typed = place(({ typed }) => typed.message);
  const { run, busy, error } = useAction();
  const asked = changes[0]?.message ?? "";
  const close = () => setTyped(place, "message", undefined);
  const save = () =>
    typed?.trim() && run(() => call("operation.set_message", { operation: id, message: typed }).then(close));
  const edit = typed === undefined && !["landed", "landing", "proposed"].includes(status) && (
    <Button
      variant="quiet"
      className="review-aside"
      needs="decide"
      aria-label="Edit the commit message"
      onClick={() => setTyped(place, "message", asked)}
    >
      Edit
    </Button>
  );
  return (
    <Part title="Commit message" note={edit}>
      {typed === undefined ? (
        <pre className="block">
          <Visible text={((status === "landed" && verdict?.message) || asked).trim()} />
        </pre>
      ) : (
        <>
          <textarea
            className="field mono"
            rows={6}
            aria-label="Commit message"
            // biome-ignore lint/a11y/noAutofocus: it appears because Edit was pressed
            autoFocus
            value={typed}
            onChange={({ target }) => setTyped(place, "message", target.value)}
            onKeyDown={onKeys({ "mod+enter": save })}
          />
          <div className="h right">
            <Button variant="quiet" onClick={close}>
              Cancel
            </Button>
            <Button needs="decide" hint="mod+enter" disabled={busy || !typed.trim()} onClick={save}>
              Save message
            </Button>
          </div>
        </>
      )}
      <ErrorPanel error={error} />
    </Part>
  );
}
