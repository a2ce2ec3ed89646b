import { Button, Icon, plural } from "../kit";
import { dismiss, go } from "../state";
import { useCutOff, useUnreadNotes } from "./found";

/** The way in from the Command Center. */
export function RecoveryBanner() {
  const runs = useCutOff().length;
  const { key, notes } = useUnreadNotes();
  if (runs + notes.length === 0) return null;
  return (
    <section className="recovered card h wrap" aria-label="Recovery">
      <Icon name="interrupted" tone="attention" />
      <p className="grow prose">
        <b>{runs > 0 ? `${plural(runs, "run")} stopped in a crash.` : "Reeve found something at its start."}</b>{" "}
        <span className="t2">
          {runs > 0
            ? "The work is kept, and nothing spends until you resume."
            : `It left ${plural(notes.length, "note")}.`}
        </span>
      </p>
      {runs === 0 && (
        <Button variant="quiet" onClick={() => dismiss(key)}>
          Dismiss
        </Button>
      )}
      <Button hint="mod+7" onClick={() => go({ screen: "recovery" })}>
        Open the Recovery Center
      </Button>
    </section>
  );
}
