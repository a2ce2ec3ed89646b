import type { Workspace } from "@contracts";
import { useEffect, useState } from "react";
import { call } from "../host";
import { Button, Confirm, ErrorPanel, onKeys } from "../kit";
import { announce, useAction } from "../state";
import { useDetails } from "../workspace/details";
import { editSettings, useSettingsEdits } from "../workspace/edits";
import { useTrial } from "../workspace/trial";
import { Commands } from "../workspace/WorkspaceFacts";

const EXAMPLE = `setup = ["npm ci"]       # run in each new worktree
copy = [".env"]          # ignored files to bring along
preview = "npm run dev"  # gets its own $PORT

[[check]]
name = "test"
run = "npm test"

[gate]
auto_land = false`;

export function WorkspaceSettings({ workspace }: { workspace: Workspace }) {
  const { id, name } = workspace;
  const { data: details, error: unread, reload } = useDetails(workspace);
  // The text is about to be edited, so the last look will not do for long.
  useEffect(reload, [reload]);
  const edited = useSettingsEdits((edits) => edits[id]);
  const edit = (text?: string) => editSettings(id, text);
  const text = edited ?? details?.private_text ?? "";
  const unsaved = edited !== undefined && edited !== details?.private_text;
  const trial = useTrial(id, text);
  const { run, busy, error } = useAction();
  const [removing, setRemoving] = useState(false);
  // Once the supervisor has the same text, later changes to the file show through again.
  useEffect(() => {
    if (edited !== undefined && !unsaved) editSettings(id);
  }, [id, edited, unsaved]);
  const save = () =>
    run(async () => {
      await call("workspace.configure", { workspace: id, text });
      announce(`Saved the settings of ${name}`);
      reload();
    });
  const propose = () => run(async () => edit((await call("workspace.propose", { workspace: id })).text));
  return (
    <section className="v" aria-label="Workspace">
      <div className="h">
        <h2 className="subject cut">{name}</h2>
        <code className="cut xs t3">{workspace.path}</code>
        <Button className="end" variant="danger" needs="admin" disabled={removing} onClick={() => setRemoving(true)}>
          Remove workspace
        </Button>
      </div>
      {removing && (
        <Confirm
          boxed
          says={`Take ${name} off the list? Nothing is deleted, and adding it again brings its runs back.`}
          yes="Remove it"
          no="Keep it"
          act={() => call("workspace.remove", { workspace: id })}
          onClose={() => setRemoving(false)}
        />
      )}
      <ErrorPanel error={unread ?? details?.problem} />
      <p className="sm t2">
        Your private settings for this workspace. They stay outside the repository, and win over its{" "}
        <code>.reeve/config.toml</code>.
      </p>
      <textarea
        className="field mono toml"
        aria-label="Workspace settings"
        rows={11}
        spellCheck={false}
        placeholder={EXAMPLE}
        value={text}
        onChange={({ target }) => edit(target.value)}
        onKeyDown={onKeys({ "mod+enter": unsaved && save })}
      />
      <ErrorPanel error={error} safe="Nothing was saved." />
      {trial.result}
      <div className="h wrap">
        {!text.trim() && (
          <Button needs="admin" disabled={busy} onClick={propose}>
            Propose settings
          </Button>
        )}
        <span className="end sm t3">{unsaved && "Unsaved"}</span>
        {unsaved && <Button onClick={() => edit()}>Discard</Button>}
        {trial.button}
        <Button variant="primary" hint="mod+enter" needs="admin" disabled={!unsaved || busy} onClick={save}>
          Save settings
        </Button>
      </div>
      {details && details.policy.checks.length > 0 && (
        <>
          <h3 className="sm">
            <b>In force now</b>
          </h3>
          <Commands policy={details.policy} />
        </>
      )}
    </section>
  );
}
