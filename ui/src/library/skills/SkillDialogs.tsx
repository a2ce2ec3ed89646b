import type { SkillFile } from "@contracts";
import { type ReactNode, useState } from "react";
import { create } from "zustand";
import { call } from "../../host";
import { Button, ErrorPanel, onKeys, plural } from "../../kit";
import { announce, useAction } from "../../state";
import { focusFirst, Sheet } from "../Sheet";

type Props = { onSaved: (name: string) => void; onClose: () => void };

const TEMPLATE = `---
name: my-skill
description: What it does, and when an agent should load it.
---

The steps to follow.
`;

/** Unsaved texts by skill ("" for a new one), so that a stray Esc loses nothing. */
const useDrafts = create(() => new Map<string, string | undefined>());

export function SkillEditor({ file, onSaved, onClose }: Props & { file?: SkillFile }) {
  const key = file?.skill.name ?? "";
  const draft = useDrafts((drafts) => drafts.get(key));
  const keep = (text?: string) => useDrafts.setState((drafts) => new Map(drafts).set(key, text), true);
  const text = draft ?? file?.text ?? TEMPLATE;
  // Under another name it would replace another skill, and that is asked first.
  const same = !!file && /^name:\s*["']?([^\s"']+)/m.exec(text)?.[1] === key;
  const save = async (replace: boolean) => {
    const { name } = (await call("skill.save", { text, replace: replace || same })).skill;
    announce(`Saved ${name}`);
    keep();
    onSaved(name);
  };
  return (
    <Saving
      title={file ? `Edit ${key}` : "New skill"}
      verb="Save skill"
      wide
      more={draft !== undefined && <Button onClick={() => keep()}>Discard edits</Button>}
      save={save}
      onClose={onClose}
    >
      {() => (
        <textarea
          ref={focusFirst}
          className="field mono"
          aria-label="SKILL.md"
          rows={18}
          spellCheck={false}
          value={text}
          onChange={({ target }) => keep(target.value)}
        />
      )}
    </Saving>
  );
}

export function ImportSkills({ onSaved, onClose }: Props) {
  const [path, setPath] = useState("");
  const save = async (replace: boolean) => {
    const added = await call("skill.add", { path: path.trim(), replace });
    announce(`Imported ${plural(added.length, "skill")}`);
    if (added[0]) onSaved(added[0].name);
  };
  return (
    <Saving title="Import skills" verb="Import" save={!!path.trim() && save} onClose={onClose}>
      {(submit) => (
        <>
          <p className="sm t2">
            A folder that holds a SKILL.md, or a folder of such folders. It is copied into your library. An agent
            follows what a skill says, so read one before you give it to a profile.
          </p>
          <input
            ref={focusFirst}
            className="field mono"
            aria-label="Folder of skills"
            placeholder="/path/to/skills"
            spellCheck={false}
            value={path}
            onChange={({ target }) => setPath(target.value)}
            onKeyDown={onKeys({ enter: submit })}
          />
        </>
      )}
    </Saving>
  );
}

type SavingProps = {
  title: string;
  verb: string;
  wide?: boolean;
  more?: ReactNode;
  save: ((replace: boolean) => Promise<unknown>) | false;
  onClose: () => void;
  children: (submit: () => void) => ReactNode;
};

/** A dialog that asks before it replaces a skill. */
function Saving({ title, verb, wide, more, save, onClose, children }: SavingProps) {
  const { run, busy, error } = useAction();
  const submit = async (replace = false) => save && (await run(() => save(replace))) && onClose();
  return (
    <Sheet
      title={title}
      wide={wide}
      cancel="Close"
      onClose={onClose}
      onSubmit={() => submit()}
      buttons={
        <>
          {more}
          <Button variant="primary" hint="mod+enter" needs="admin" disabled={!save || busy} onClick={submit}>
            {verb}
          </Button>
        </>
      }
    >
      {children(() => submit())}
      <ErrorPanel error={error} safe="Nothing was saved.">
        {error?.code === "already_exists" && <Button onClick={() => submit(true)}>Replace it</Button>}
      </ErrorPanel>
    </Sheet>
  );
}
