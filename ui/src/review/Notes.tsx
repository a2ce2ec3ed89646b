// What is pinned under a line: the gate's findings and the person's comments.

import type { Finding } from "@contracts";
import { useEffect, useRef } from "react";
import { Button, ErrorPanel, Icon, onKeys, Visible, visible, Words } from "../kit";
import { useAction } from "../state";
import { closeDraft, openDraft, setTyped } from "./place";
import type { RowOf } from "./rows";
import type { ReviewState } from "./useReview";

export function FindingNote({ finding }: { finding: Finding }) {
  return (
    <div className={`review-finding ${finding.rejects ? "rejects" : ""}`} role="note" aria-label="Gate finding">
      <Icon name="flag" tone={finding.rejects ? "fail" : "attention"} />
      <div className="prose">
        <b>
          <Words text={visible(finding.message)} />
        </b>{" "}
        <code className="xs t2">{finding.rule}</code>
        {finding.evidence && (
          <pre className="quote prose xs t2">
            <Visible text={finding.evidence} />
          </pre>
        )}
      </div>
      <span className="xs t2">Gate finding{finding.rejects ? ", rejects" : finding.risk && `, ${finding.risk}`}</span>
    </div>
  );
}

const QUOTED_CHARS = 300;

export function CommentNote({ row: { comment, line }, review }: { row: RowOf<"comment">; review: ReviewState }) {
  const { place } = review;
  const typed = place(({ typed }) => typed[comment.id]);
  const { run, busy, error } = useAction();
  const note = useRef<HTMLDivElement>(null);
  const editing = typed !== undefined;
  const opening = place(({ opening }) => opening === comment.id);
  useEffect(() => {
    if (!opening) return;
    place.setState({ opening: null });
    // By then the list has measured the editor and made room for it.
    requestAnimationFrame(() => note.current?.scrollIntoView({ block: "nearest" }));
    const field = note.current?.querySelector("textarea");
    field?.focus({ preventScroll: true });
    field?.setSelectionRange(field.value.length, field.value.length);
  }, [opening, place]);

  const leave = () => note.current?.closest<HTMLElement>(".review-diff")?.focus({ preventScroll: true });
  const close = () => {
    leave();
    closeDraft(place, comment.id);
  };
  const save = () => typed?.trim() && run(() => review.comment({ ...comment, text: typed }).then(close));
  return (
    <div className="review-comment" ref={note}>
      <article className="v" aria-label={`Your comment on line ${line ?? comment.line}`}>
        <div className="h">
          <Icon name="comment" tone="t2" />
          <b>You</b>
          <span className="tag">{editing ? "Draft" : "Pending"}</span>
          <span className="xs t3 cut">{line === null ? "Its line has changed" : "Goes out with Send back"}</span>
          {!editing && (
            <span className="end h">
              <Button variant="quiet" needs="control" onClick={() => openDraft(place, comment)}>
                Edit
              </Button>
              <Button
                variant="quiet"
                needs="control"
                onClick={() => run(() => review.uncomment(comment.id).then(leave))}
              >
                Delete
              </Button>
            </span>
          )}
        </div>
        {line === null && (
          <pre className="quote prose t2">
            <Visible text={comment.quote.slice(0, QUOTED_CHARS)} />
          </pre>
        )}
        {editing ? (
          <>
            <textarea
              className="field"
              rows={3}
              aria-label="Comment"
              placeholder="What should change here?"
              value={typed}
              onChange={({ target }) => setTyped(place, comment.id, target.value)}
              // Esc never throws away what was typed.
              onKeyDown={onKeys({ "mod+enter": save, escape: typed === comment.text ? close : leave })}
            />
            <div className="h right">
              <Button variant="quiet" onClick={close}>
                Cancel
              </Button>
              <Button needs="control" hint="mod+enter" disabled={busy || !typed.trim()} onClick={save}>
                Save comment
              </Button>
            </div>
          </>
        ) : (
          <p className="prose">{comment.text}</p>
        )}
        <ErrorPanel error={error} />
      </article>
    </div>
  );
}
