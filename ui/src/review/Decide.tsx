import type { ApproveOperation, Operation } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, confirmLink, ErrorPanel, plural } from "../kit";
import { canSync, sendable, sendBack as sendFeedback, sync } from "../pull/actions";
import { landingOf } from "../pull/words";
import { choose } from "../runs/actions";
import { useAction, useStore } from "../state";
import { OverrideDialog, SendBackDialog } from "./DecideDialogs";
import { canSendBack, type Offer, offerOf } from "./decision";
import type { ReviewState } from "./useReview";

type Approving = Extract<Offer, { kind: "approve" }>;

/** The decision. Whatever lands or approves names the checkpoint on screen, so the supervisor refuses any other. */
export function Decide({ review }: { review: ReviewState }) {
  const { operation, place, whole, viewed, comments } = review;
  const { id } = operation;
  const inTerminal = useStore(({ terminals }) =>
    terminals.some((each) => each.kind === "agent" && each.operation === id),
  );
  const offer = offerOf(operation, review.checkpoint, inTerminal);
  const unsaved = place(({ drafts, typed }) =>
    typed.message !== undefined ? "commit message" : drafts.some(({ id, text }) => typed[id] !== text) && "comment",
  );
  const { run, busy, error, clear } = useAction();
  // A dialog keeps the offer that opened it: a change that arrives behind it has not been seen.
  const [dialog, setDialog] = useState<"send" | Approving | null>(null);
  const [ticked, tick] = useState<boolean>();
  if (!canSendBack(operation)) return null;

  const landing = landingOf(operation);
  const draft = landing.opens ? (ticked ?? operation.upstream?.draft) : null;
  const pull = operation.upstream?.pull;
  const feedback = sendable(operation);

  const approve = async (params: Omit<ApproveOperation, "operation">) => {
    await review.look();
    await call("operation.approve", { operation: id, draft, ...params });
  };
  const deciding = offer.kind === "land" || offer.kind === "approve";
  const rejected = offer.kind === "approve" && offer.override;
  const held = busy || (deciding && (!offer.checkpoint || !!unsaved));
  const unviewed = (whole?.stat.files ?? 0) - viewed.size;
  const open = [
    unviewed > 0 && `${plural(unviewed, "file")} not viewed`,
    comments.length > 0 && `${plural(comments.length, "comment")} pending`,
  ]
    .filter(Boolean)
    .join(", ");
  const sendBack = (
    <Button
      variant={rejected || offer.kind === "final" ? "primary" : undefined}
      needs="control"
      keys="n"
      onClick={() => setDialog("send")}
    >
      {["queued", "running", "blocked", "paused"].includes(operation.status) ? "Send to the agent" : "Send back"}
    </Button>
  );
  return (
    <section className="review-decide" aria-label="Decision">
      <ErrorPanel error={error} onDismiss={clear} />
      <p className="sm t2">
        {deciding && unsaved ? `Save or cancel your ${unsaved} first. ` : explain(offer, operation)}
        {open && `${open}. `}
        {offer.kind === "approve" && !offer.override && !offer.promote && (
          <Button
            variant="quiet"
            className="link"
            needs="decide"
            disabled={held}
            onClick={() => run(() => approve({ checkpoint: offer.checkpoint }))}
          >
            Approve only
          </Button>
        )}
        {deciding && landing.opens && (
          <label className="h tight review-draft">
            <input type="checkbox" checked={!!draft} onChange={({ target }) => tick(target.checked)} />
            Open it as a draft
          </label>
        )}
      </p>
      <div>
        {!rejected && sendBack}
        {offer.kind === "verify" && (
          <Button
            variant="primary"
            needs="control"
            disabled={held}
            onClick={() => run(() => call("operation.verify", { operation: id }))}
          >
            Verify
          </Button>
        )}
        {offer.kind === "proposed" &&
          pull &&
          (feedback.length > 0 ? (
            <Button
              variant="primary"
              needs="control"
              disabled={held}
              onClick={() => run(() => sendFeedback(id, feedback))}
            >
              Send {feedback.length} to the agent
            </Button>
          ) : pull.conflicts && canSync(operation) ? (
            <Button variant="primary" needs="control" disabled={held} onClick={() => run(() => sync(id))}>
              Sync
            </Button>
          ) : (
            <Button variant="primary" icon="window" onClick={() => confirmLink(pull.url)}>
              Open on GitHub
            </Button>
          ))}
        {offer.kind === "choose" && (
          <Button variant="primary" needs="decide" disabled={held} onClick={() => run(() => choose(offer.contest, id))}>
            Choose
          </Button>
        )}
        {offer.kind === "land" && (
          <Button
            variant="primary"
            needs="decide"
            keys="mod+l"
            disabled={held}
            onClick={() => run(() => call("operation.land", { operation: id, checkpoint: offer.checkpoint, draft }))}
          >
            {landing.does}
          </Button>
        )}
        {offer.kind === "approve" && (
          <Button
            variant={rejected ? undefined : "primary"}
            needs="decide"
            keys={rejected ? undefined : "mod+l"}
            disabled={held}
            onClick={() =>
              offer.override || offer.promote
                ? setDialog(offer)
                : run(() => approve({ checkpoint: offer.checkpoint, land: true }))
            }
          >
            {rejected ? "Override…" : offer.promote ? "Promote…" : `Approve and ${landing.verb}`}
          </Button>
        )}
        {rejected && sendBack}
      </div>
      {dialog === "send" && <SendBackDialog review={review} onClose={() => setDialog(null)} />}
      {dialog && dialog !== "send" && (
        <OverrideDialog
          operation={operation}
          override={dialog.override}
          promote={dialog.promote}
          onClose={() => setDialog(null)}
          onConfirm={(override_reason) =>
            approve({ checkpoint: dialog.checkpoint, override_reason, promote: dialog.promote, land: true })
          }
        />
      )}
    </section>
  );
}

function explain(offer: Offer, operation: Operation): string {
  switch (offer.kind) {
    case "approve":
      return offer.override
        ? "A rejected change goes back to the agent. "
        : operation.upstream
          ? `${landingOf(operation).says} `
          : "Approval covers this change as shown and lapses if it differs. ";
    case "final":
      return "This repository’s policy lets nobody override a rejection. ";
    case "unlandable":
      return "This run works for another, so its change never lands by itself. ";
    case "choose":
      return "Choosing takes this change for the best-of-N run, and archives its rivals. ";
    case "land":
      return `${landingOf(operation).says} `;
    case "proposed":
      return "It lands when GitHub merges it. What the agent repairs is checked, then pushed. ";
    case "verify":
      return "Verifying runs the checks on the worktree as it is now. ";
    default:
      return "You can comment while you wait. ";
  }
}
