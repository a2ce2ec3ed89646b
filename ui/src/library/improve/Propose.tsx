import type { Operation } from "@contracts";
import { useState } from "react";
import { call } from "../../host";
import { Button, ErrorPanel, Field, Segments, Select } from "../../kit";
import { useAction, useQuery } from "../../state";
import { AgentField } from "../AgentField";
import { showImprovement } from "../routes";
import { focusFirst, Sheet } from "../Sheet";

const AUTHORS = [
  ["agent", "An agent writes it"],
  ["person", "I have it"],
] as const;

/** An agent learns from a run, so with no run the patch is a person's. */
export function ProposeDialog({
  workspace,
  run,
  onClose,
}: {
  workspace: string;
  run?: Operation;
  onClose: () => void;
}) {
  const [factory, setFactory] = useState(run?.flow?.factory ?? "");
  const [author, setAuthor] = useState<"agent" | "person">(run ? "agent" : "person");
  const [note, setNote] = useState("");
  const [text, setText] = useState("");
  const [profile, setProfile] = useState("");
  const listed = useQuery("factory.list", { workspace }).data?.map(({ name }) => name) ?? [];
  const action = useAction();
  const byAgent = author === "agent";
  const ready = !action.busy && (byAgent || !!text.trim());
  const propose = () =>
    action.run(async () => {
      const { id } = await call("improvement.propose", {
        workspace,
        operation: run?.id,
        of: factory ? "factory" : "policy",
        factory: factory || null,
        note: note.trim() || null,
        ...(byAgent ? { profile: profile || null } : { text }),
      });
      onClose();
      showImprovement(id);
    });
  return (
    <Sheet
      title="Propose an improvement"
      onClose={onClose}
      onSubmit={ready && propose}
      buttons={
        <Button variant="primary" needs="admin" hint="mod+enter" disabled={!ready} onClick={propose}>
          Propose
        </Button>
      }
    >
      <div className="form">
        <Field label="Improve">
          {(id) => (
            <Select
              id={id}
              label="Improve"
              value={factory}
              options={[...new Set(["", ...listed, factory])].map((name) => [
                name,
                name ? `Factory ${name}` : "Gate policy",
              ])}
              onChange={setFactory}
            />
          )}
        </Field>
        {run && (
          <Field label="The patch">
            {() => <Segments label="The patch" value={author} options={AUTHORS} onChange={setAuthor} />}
          </Field>
        )}
        {byAgent ? (
          <AgentField profile={profile} onChange={setProfile} />
        ) : (
          <Field
            label="New text"
            help={`The whole TOML${factory ? "" : " of your private settings"}, or a unified diff against it.`}
          >
            {(id) => (
              <textarea
                ref={focusFirst}
                id={id}
                className="field mono"
                rows={7}
                spellCheck={false}
                value={text}
                onChange={({ target }) => setText(target.value)}
              />
            )}
          </Field>
        )}
        <Field label={byAgent ? "What went wrong" : "Why"}>
          {(id) => (
            <textarea
              ref={focusFirst}
              id={id}
              className="field"
              rows={2}
              placeholder="Optional"
              value={note}
              onChange={({ target }) => setNote(target.value)}
            />
          )}
        </Field>
      </div>
      <p className="sm t2">
        Old and new are replayed over your cases{factory && ", once you have seen what that costs"}. Nothing changes
        until you promote it.
      </p>
      <ErrorPanel error={action.error} />
    </Sheet>
  );
}
