// The editing of a named record that has a revision, such as a profile or a team.

import { useState } from "react";
import { create } from "zustand";
import { useAction } from "../state";
import { Button } from "./Button";
import { Confirm } from "./Confirm";
import { ErrorPanel, Warning } from "./Problem";

type Named = { name: string; revision: number };

/** Unsaved edits by name ("" for a new one), each with the revision that it began from. They outlast the screen. */
export const createEdits = <T extends Named>() => create(() => new Map<string, T | undefined>());

export function useEditing<T extends Named>(useEdits: ReturnType<typeof createEdits<T>>, saved: T | undefined) {
  const key = saved?.name ?? "";
  const keep = (edited?: T) => useEdits.setState((edits) => new Map(edits).set(key, edited), true);
  return { saved, edited: useEdits((edits) => edits.get(key)), keep };
}

type Props = {
  noun: string;
  editing: { saved: Named | undefined; edited: Named | undefined; keep: () => void };
  ready: boolean;
  /** Takes the revision to expect. */
  save: (revision: number) => Promise<unknown>;
  remove?: { keeps: string; act: () => Promise<unknown> };
};

/** The end of an editor: its buttons, and what went wrong. */
export function Saving({ noun, editing: { saved, edited, keep }, ready, save, remove }: Props) {
  const { run, busy, error, clear } = useAction();
  const [removing, setRemoving] = useState(false);
  const stale = !!saved && !!edited && !busy && edited.revision < saved.revision;
  const saveOver = (revision: number) => run(() => save(revision).then(() => keep()));
  const discard = () => {
    keep();
    clear();
  };
  return (
    <div className="v saving">
      {stale ? (
        <Warning>
          <p>
            <b>This {noun} was changed elsewhere while you were editing.</b> Your edits are still here, unsaved.
          </p>
          <div className="h right wrap">
            <Button onClick={discard}>Take theirs</Button>
            <Button needs="admin" onClick={() => saveOver(saved.revision)}>
              Overwrite with mine
            </Button>
          </div>
        </Warning>
      ) : (
        <ErrorPanel error={error} safe="Your edits are kept." />
      )}
      {removing && remove && (
        <Confirm
          boxed
          says={`Remove ${saved?.name}? ${remove.keeps}`}
          yes={`Remove ${noun}`}
          no="Keep it"
          act={() => remove.act().then(discard)}
          onClose={() => setRemoving(false)}
        />
      )}
      <div className="h wrap">
        {saved && remove && (
          <Button variant="danger" needs="admin" disabled={removing} onClick={() => setRemoving(true)}>
            Remove
          </Button>
        )}
        <span className="end sm t3">{edited && "Unsaved"}</span>
        <Button disabled={!edited} onClick={discard}>
          Discard
        </Button>
        <Button
          variant="primary"
          keys="mod+enter"
          needs="admin"
          disabled={!edited?.name.trim() || !ready || stale || busy}
          onClick={() => edited && saveOver(edited.revision)}
        >
          Save {noun}
        </Button>
      </div>
    </div>
  );
}
