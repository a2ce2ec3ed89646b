import type { Capabilities, Profile } from "@contracts";
import { useState } from "react";
import { create } from "zustand";
import { call } from "../host";
import {
  Button,
  Confirm,
  ErrorPanel,
  Field,
  hasUnread,
  PERMISSIONS,
  Select,
  State,
  takeFocus,
  Warning,
  Words,
} from "../kit";
import { announce, useAction, useDiagnosis } from "../state";
import { READINESS } from "../workspace/Health";
import { Confinement, tidied } from "./Confinement";

const BLANK: Profile = {
  name: "",
  revision: 0,
  shipped: false,
  runtime: "",
  role: "",
  model: null,
  instructions: "",
  permissions: "ask",
  command: null,
  budget: {},
  access: { read: [], write: [], offline: false, secrets: [] },
};

/** Unsaved edits by profile ("" for a new one), each with the revision that it began from. They outlast the screen. */
const useEdits = create(() => new Map<string, Profile | undefined>());

const keep = (key: string, edited?: Profile) => useEdits.setState((edits) => new Map(edits).set(key, edited), true);

type Props = { profile: Profile | undefined; onSaved: (name: string) => void };

export function ProfileEditor({ profile, onSaved }: Props) {
  const key = profile?.name ?? "";
  const edited = useEdits((edits) => edits.get(key));
  const { diagnosis, error: undiagnosed } = useDiagnosis();
  const runtimes = diagnosis?.runtimes ?? [];
  const begun = edited ?? profile ?? BLANK;
  const form = { ...begun, runtime: begun.runtime || (runtimes[0]?.name ?? "") };
  const runtime = runtimes.find(({ name }) => name === form.runtime);
  const can = runtime?.capabilities;
  const edit = (change: Partial<Profile>) => keep(key, { ...form, ...change });
  const text = (name: "name" | "role" | "model" | "command" | "instructions") => ({
    value: form[name] ?? "",
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => edit({ [name]: target.value }),
  });
  const { run, busy, error, clear } = useAction();
  const [removing, setRemoving] = useState(false);
  const stale = !!profile && !busy && form.revision < profile.revision;

  const save = (revision: number) =>
    run(async () => {
      const { role, instructions, permissions, budget } = form;
      const access = tidied(form.access);
      const model = (can?.model !== false && form.model?.trim()) || null;
      const command = (can?.needs_command !== false && form.command) || null;
      const saved = await call(
        "profile.save",
        {
          name: form.name.trim(),
          runtime: form.runtime,
          role,
          instructions,
          permissions,
          model,
          command,
          budget,
          access,
        },
        { revision },
      );
      keep(key);
      announce(`Saved ${saved.name}. Instances that have started keep their revision.`);
      onSaved(saved.name);
    });
  const discard = () => {
    keep(key);
    clear();
  };

  return (
    <section className="sheet v editor" aria-label="Profile">
      <div className="h wrap">
        <h2 className="subject cut">{profile?.name ?? "New profile"}</h2>
        {profile && <code className="xs t3">revision {profile.revision}</code>}
        {profile?.shipped && <span className="tag">Comes with Reeve</span>}
        {runtime && (
          <span className="end sm">
            <State look={READINESS[runtime.readiness]} />
          </span>
        )}
      </div>
      <ErrorPanel error={undiagnosed} />
      {runtime?.fix && (
        <Warning>
          <p className="prose">
            <Words text={runtime.fix} />
          </p>
        </Warning>
      )}
      <div className="form">
        {!profile && (
          <Field label="Name" help="As given to reeve run --agent.">
            {(id) => <input id={id} ref={takeFocus} className="field mono" {...text("name")} />}
          </Field>
        )}
        <Field label="Role">
          {(id) => <input id={id} className="field" placeholder="What it is for, in a few words" {...text("role")} />}
        </Field>
        <Field label="Runtime" help={can && abilities(can)}>
          {(id) => (
            <Select
              id={id}
              label="Runtime"
              value={form.runtime}
              onChange={(name) => edit({ runtime: name })}
              options={[
                ...(runtime ? [] : [[form.runtime, form.runtime] as const]),
                ...runtimes.map(({ name, label }) => [name, label] as const),
              ]}
            />
          )}
        </Field>
        {can?.model && (
          <Field label="Model">
            {(id) => <input id={id} className="field mono" placeholder="The runtime’s default" {...text("model")} />}
          </Field>
        )}
        {can?.needs_command && (
          <Field label="Command" help="Runs through the shell, in the run’s worktree and inside the sandbox.">
            {(id) => <textarea id={id} rows={3} className="field mono" {...text("command")} />}
          </Field>
        )}
        {can?.permissions && (
          <Field label="Permissions" help="Either way it stays inside the sandbox, and cannot land anything.">
            {(id) => (
              <Select
                id={id}
                label="Permissions"
                value={form.permissions}
                options={PERMISSIONS}
                onChange={(permissions) => edit({ permissions })}
              />
            )}
          </Field>
        )}
        <Field label="Instructions" help="Given to the agent with every objective.">
          {(id) => <textarea id={id} rows={6} className="field" {...text("instructions")} />}
        </Field>
      </div>
      <Confinement profile={form} edit={edit} />
      {stale ? (
        <Warning>
          <p>
            <b>This profile was changed elsewhere while you were editing.</b> Your edits are still here, unsaved.
          </p>
          <div className="h right wrap">
            <Button onClick={discard}>Take theirs</Button>
            <Button needs="admin" onClick={() => save(profile.revision)}>
              Overwrite with mine
            </Button>
          </div>
        </Warning>
      ) : (
        <ErrorPanel error={error} safe="Your edits are kept." />
      )}
      {removing && (
        <Confirm
          boxed
          says={`Remove ${key}? Its past runs are kept.`}
          yes="Remove profile"
          no="Keep it"
          act={() => call("profile.remove", { name: key }).then(discard)}
          onClose={() => setRemoving(false)}
        />
      )}
      <div className="h wrap saving">
        {profile && !profile.shipped && (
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
          disabled={!edited || !form.name.trim() || stale || busy || hasUnread(form.budget)}
          onClick={() => save(form.revision)}
        >
          Save profile
        </Button>
      </div>
    </section>
  );
}

function abilities(can: Capabilities) {
  return [
    can.terminal
      ? "Works in a terminal."
      : can.steer
        ? "Takes messages during a turn."
        : "Takes messages between turns.",
    can.resume ? "Resumes its conversation." : "Starts afresh when resumed.",
    can.reports_cost
      ? "Reports its cost."
      : can.reports_tokens
        ? "Its cost is estimated from tokens."
        : "Its cost is unknown.",
  ].join(" ");
}
