import type { Label } from "@contracts";
import { useState } from "react";
import { call } from "../../host";
import { Button, ErrorPanel, Field, Segments } from "../../kit";
import { announce, useAction } from "../../state";
import { focusFirst, Sheet } from "../Sheet";
import { LABELLED, LABELS } from "./words";

export const LABEL_OPTIONS = Object.entries(LABELS) as [Label, string][];

type Props = { workspace: string; operation?: string; onLabelled?: () => void; onClose: () => void };

/** Makes a labelled case of a run's change, or with no run, of what one commit changes from another. */
export function LabelDialog({ workspace, operation, onLabelled, onClose }: Props) {
  const [label, setLabel] = useState<Label>("bad");
  const [typed, setTyped] = useState({ head: "", base: "", note: "" });
  const { run, busy, error } = useAction();
  const ready = !busy && (!!operation || !!typed.head.trim());
  const save = () =>
    run(async () => {
      const [head, base, note] = [typed.head, typed.base, typed.note].map((text) => text.trim() || null);
      await call("case.add", { workspace, operation, label, head, base, note });
      announce(`Labelled ${label}`);
      onLabelled?.();
      onClose();
    });
  const text = (key: keyof typeof typed, name: string, placeholder: string) => (
    <Field label={name}>
      {(id) => (
        <input
          ref={focusFirst}
          id={id}
          className="field"
          placeholder={placeholder}
          value={typed[key]}
          onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
        />
      )}
    </Field>
  );
  return (
    <Sheet
      title={operation ? "Label this run" : "Label a branch"}
      onClose={onClose}
      onSubmit={ready && save}
      buttons={
        <Button variant="primary" needs="decide" hint="mod+enter" disabled={!ready} onClick={save}>
          Keep as a case
        </Button>
      }
    >
      <p className="sm t2">A proposed change to policy or to a factory is replayed over labelled cases first.</p>
      <div className="form">
        {!operation && text("head", "Branch or commit", "The change")}
        {!operation && text("base", "From", "The checked-out branch")}
        <Field label="The change is" help={LABELLED[label]}>
          {() => <Segments label="The change is" value={label} options={LABEL_OPTIONS} onChange={setLabel} />}
        </Field>
        {text("note", "Note", "Why? (optional)")}
      </div>
      <ErrorPanel error={error} />
    </Sheet>
  );
}
