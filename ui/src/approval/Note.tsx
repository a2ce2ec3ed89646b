import { useState } from "react";
import { Button, ErrorPanel, onKeys, takeFocus } from "../kit";
import { useAction } from "../state";

type Props = {
  label: string;
  verb: string;
  required?: boolean;
  send: (note: string | null) => Promise<unknown>;
  onClose: () => void;
};

/** A few words that go to the agent with a refusal. */
export function Note({ label, verb, required, send, onClose }: Props) {
  const [note, setNote] = useState("");
  const { run, busy, error } = useAction();
  const ready = !required || !!note.trim();
  const submit = async () => ready && (await run(() => send(note.trim() || null))) && onClose();
  return (
    <div className="v">
      <div className="h">
        <input
          ref={takeFocus}
          className="field grow"
          aria-label={label}
          placeholder={label}
          value={note}
          onChange={({ target }) => setNote(target.value)}
          onKeyDown={onKeys({ enter: submit, "mod+enter": submit, escape: onClose })}
        />
        <Button variant="quiet" hint="escape" onClick={onClose}>
          Back
        </Button>
        <Button hint="enter" needs="control" disabled={busy || !ready} onClick={submit}>
          {verb}
        </Button>
      </div>
      <ErrorPanel error={error} />
    </div>
  );
}
