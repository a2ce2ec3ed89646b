import type { Operation } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Dialog, ErrorPanel, Field, onKeys, Select } from "../kit";
import { announce, isActive, roleName, useAction, useDiagnosis, useStore } from "../state";
import { READINESS } from "../workspace/Health";
import "./handoff.css";

export function HandOver({ operation, onClose }: { operation: Operation; onClose: () => void }) {
  const { id, flow, status } = operation;
  const last = flow?.visits.findLast(({ role }) => role);
  const now = last?.profile ?? operation.profile;
  const profiles = useStore((state) => state.profiles);
  const runtimes = useDiagnosis().diagnosis?.runtimes;
  const others = profiles
    .filter(({ name }) => name !== now)
    .map(({ name, runtime }) => ({ name, readiness: runtimes?.find((each) => each.name === runtime)?.readiness }));
  const [chosen, choose] = useState<string>();
  const [note, setNote] = useState("");
  const profile = chosen ?? (others.find(({ readiness }) => readiness === "ready") ?? others[0])?.name;
  const { run, busy, error } = useAction();
  const hand = () =>
    profile &&
    run(async () => {
      await call("operation.hand_over", { operation: id, profile, note: note.trim() || null });
      announce(`Handed to ${profile}`);
      onClose();
    });
  return (
    <Dialog label="Hand to another agent" className="hand-over" onClose={onClose}>
      <section className="padded v" aria-label="Hand over" onKeyDown={onKeys({ "mod+enter": hand })}>
        <h2 className="subject">Hand {last?.role ? `${roleName(last.role)}’s role` : "this run"} to another agent</h2>
        <p className="sm t2">
          {isActive(status) && `This stops ${now}. `}The next agent gets the objective, a handoff and the worktree as it
          is, but not the conversation.
        </p>
        <div className="form">
          <Field label="To">
            {(field) => (
              <Select
                id={field}
                label="To"
                value={profile ?? ""}
                options={others.map(({ name, readiness = "ready" }) => [
                  name,
                  readiness === "ready" ? name : `${name} (${READINESS[readiness].word.toLowerCase()})`,
                ])}
                onChange={choose}
              />
            )}
          </Field>
          <Field label="Note">
            {(field) => (
              <textarea
                id={field}
                className="field"
                rows={3}
                placeholder="Anything that it should know"
                value={note}
                onChange={({ target }) => setNote(target.value)}
              />
            )}
          </Field>
        </div>
        <ErrorPanel error={error} />
        <div className="h right">
          <Button hint="escape" onClick={onClose}>
            Cancel
          </Button>
          <Button variant="primary" hint="mod+enter" needs="control" disabled={!profile || busy} onClick={hand}>
            Hand over
          </Button>
        </div>
      </section>
    </Dialog>
  );
}
