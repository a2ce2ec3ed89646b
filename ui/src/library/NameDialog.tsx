import type { FactoryFile } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, ErrorPanel, Field, onKeys } from "../kit";
import { useAction, useQuery } from "../state";
import { freeName, starter } from "./editor/edits";
import { edit } from "./routes";
import { focusFirst, Sheet } from "./Sheet";

type Props = { taken: string[]; original?: FactoryFile; onClose: () => void };

/** Names a new factory, or the copy of one, and opens it in the editor. */
export function NameDialog({ taken, original, onClose }: Props) {
  const [typed, setTyped] = useState(original ? freeName(original.summary.name, taken) : "");
  const name = typed.trim();
  const { run, busy, error } = useAction();
  const malformed = useQuery("factory.validate", name ? { factory: starter(name) } : null).latest?.problems[0]?.message;
  const refusal = taken.includes(name) ? "That name is taken." : malformed;
  const ready = !!name && !taken.includes(name) && !busy;
  const create = () =>
    run(async () => {
      if (original) {
        const note = `A copy of ${original.summary.name}`;
        await call("factory.save", { name, text: original.text, note }, { revision: 0 });
      }
      onClose();
      edit({ name, source: original && "library" });
    });
  return (
    <Sheet
      title={original ? `Duplicate ${original.summary.name}` : "New factory"}
      onClose={onClose}
      buttons={
        <Button variant="primary" needs="admin" hint="enter" disabled={!ready} onClick={create}>
          {original ? "Duplicate" : "Create"}
        </Button>
      }
    >
      <div className="form">
        <Field
          label="Name"
          help={refusal ? <span className="fail">{refusal}</span> : "Such as ship-docs. Runs name it with --factory."}
        >
          {(id) => (
            <input
              ref={focusFirst}
              id={id}
              className="field"
              spellCheck={false}
              aria-invalid={!!refusal}
              value={typed}
              onFocus={({ target }) => target.select()}
              onChange={({ target }) => setTyped(target.value)}
              onKeyDown={onKeys({ enter: ready && create })}
            />
          )}
        </Field>
      </div>
      <ErrorPanel error={error} />
    </Sheet>
  );
}
