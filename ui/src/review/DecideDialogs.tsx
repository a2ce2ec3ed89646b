import type { Operation } from "@contracts";
import { useState } from "react";
import { Button, Dialog, ErrorPanel, onKeys, Path, plural, Visible, visible, Warning, Words } from "../kit";
import { ChangeReplay } from "../library/improve/ChangeReplay";
import { landingOf } from "../pull/words";
import { agentOf, announce, useAction } from "../state";
import { useContents } from "./load";
import { setTyped } from "./place";
import type { ReviewState } from "./useReview";

export function SendBackDialog({ review, onClose }: { review: ReviewState; onClose: () => void }) {
  const { operation, place } = review;
  const comments = review.commentsNow(useContents(({ contents }) => contents));
  // With nothing else to say about a rejection, the gate's reasons are the note.
  const [suggested] = useState(() =>
    operation.verdict?.decision === "reject" && comments.length === 0
      ? operation.verdict.reasons
          .flatMap(({ decision, title, detail }) => (decision === "reject" ? `${title}. ${detail}` : []))
          .join("\n")
      : "",
  );
  const note = place(({ typed }) => typed.note) ?? suggested;
  const drafts = place(({ drafts }) => drafts.length);
  const { run, busy, error } = useAction();
  const ready = comments.length > 0 || note.trim() !== "";
  const send = () =>
    ready &&
    run(async () => {
      await review.sendBack(note);
      setTyped(place, "note", undefined);
      announce(`Sent to ${agentOf(operation)}`);
      onClose();
    });
  return (
    <Dialog label="Send back" onClose={onClose}>
      <div className="padded v review-dialog">
        <h2 className="subject">Send back to {agentOf(operation)}</h2>
        <textarea
          className="field"
          rows={4}
          aria-label="Note to the agent"
          placeholder={comments.length > 0 ? "Anything to add? (optional)" : "What should change?"}
          value={note}
          onChange={({ target }) => setTyped(place, "note", target.value)}
          onKeyDown={onKeys({ "mod+enter": send })}
        />
        {comments.length > 0 && (
          <p className="sm t2">{plural(comments.length, "comment")} will go with it, as one message.</p>
        )}
        {comments.map(({ id, path, line, text }) => (
          <div key={id} className="quote sm">
            <Path className="xs t3" path={`${path}:${line}`} />
            <p className="prose">{text}</p>
          </div>
        ))}
        {drafts > 0 && <Warning>{plural(drafts, "unsaved comment")} will not be sent.</Warning>}
        <ErrorPanel error={error} safe="Your comments are kept." />
        <div className="h right">
          <Button hint="escape" onClick={onClose}>
            Cancel
          </Button>
          <Button variant="primary" needs="control" hint="mod+enter" disabled={busy || !ready} onClick={send}>
            Send
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

type Props = {
  operation: Operation;
  override: boolean;
  promote: boolean;
  onConfirm: (reason: string | null) => Promise<void>;
  onClose: () => void;
};

/** Landing against the gate takes a written reason; landing a change of risk L4 takes a promotion. */
export function OverrideDialog({ operation, override, promote, onConfirm, onClose }: Props) {
  const [reason, setReason] = useState("");
  const [promoted, setPromoted] = useState(false);
  const [replayed, setReplayed] = useState(false);
  const { run, busy, error } = useAction();
  const ready = (!override || reason.trim() !== "") && (!promote || (promoted && replayed));
  const confirm = () => ready && run(() => onConfirm(override ? reason.trim() : null).then(onClose));
  const title = override ? "Override the gate" : "Promote this change";
  return (
    <Dialog label={title} className={promote ? "review-promote" : undefined} onClose={onClose}>
      <div className="padded v review-dialog">
        <h2 className="subject">{title}</h2>
        <p className="sm t2">
          It will {operation.upstream ? "be proposed for" : "land on"} <Visible text={operation.target} /> in spite of
          this:
        </p>
        {operation.verdict?.reasons.map(({ key, title, detail }) => (
          <p key={key} className="quote sm t2 prose">
            <b>
              <Visible text={title} />
            </b>
            {"\n"}
            <Words text={visible(detail)} />
          </p>
        ))}
        {promote && <ChangeReplay operation={operation} onReady={setReplayed} />}
        {override && (
          <textarea
            className="field"
            rows={3}
            aria-label="Reason for the override"
            placeholder="Why should it land anyway? The reason is kept with the run."
            value={reason}
            onChange={({ target }) => setReason(target.value)}
            onKeyDown={onKeys({ "mod+enter": confirm })}
          />
        )}
        {promote && (
          <label className="h sm prose">
            <input type="checkbox" checked={promoted} onChange={({ target }) => setPromoted(target.checked)} />I have
            read its changes to policy, hooks or permissions, which will apply to later runs.
          </label>
        )}
        <ErrorPanel error={error} />
        <div className="h right">
          <Button hint="escape" onClick={onClose}>
            Cancel
          </Button>
          <Button variant="danger" needs="decide" disabled={busy || !ready} onClick={confirm}>
            {`${override ? "Override" : "Promote"} and ${landingOf(operation).verb}`}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
