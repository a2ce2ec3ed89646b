import type { Capabilities, Profile } from "@contracts";
import { call } from "../host";
import {
  createEdits,
  ErrorPanel,
  Field,
  hasUnread,
  PERMISSIONS,
  Saving,
  Select,
  State,
  takeFocus,
  useEditing,
  Warning,
  Words,
} from "../kit";
import { announce, useDiagnosis } from "../state";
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
  subtasks: false,
  access: { read: [], write: [], offline: false, secrets: [] },
};

const useEdits = createEdits<Profile>();

type Props = { profile: Profile | undefined; onSaved: (name: string) => void };

export function ProfileEditor({ profile, onSaved }: Props) {
  const editing = useEditing(useEdits, profile);
  const { diagnosis, error: undiagnosed } = useDiagnosis();
  const runtimes = diagnosis?.runtimes ?? [];
  const begun = editing.edited ?? profile ?? BLANK;
  const form = { ...begun, runtime: begun.runtime || (runtimes[0]?.name ?? "") };
  const runtime = runtimes.find(({ name }) => name === form.runtime);
  const can = runtime?.capabilities;
  const edit = (change: Partial<Profile>) => editing.keep({ ...form, ...change });
  const text = (name: "name" | "role" | "model" | "command" | "instructions") => ({
    value: form[name] ?? "",
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => edit({ [name]: target.value }),
  });

  const save = async (revision: number) => {
    const { role, instructions, permissions, budget, subtasks } = form;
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
        subtasks,
      },
      { revision },
    );
    announce(`Saved ${saved.name}. Instances that have started keep their revision.`);
    onSaved(saved.name);
  };
  const remove = { keeps: "Its past runs are kept.", act: () => call("profile.remove", { name: form.name }) };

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
        <Field label="Sub-tasks">
          {(id) => (
            <span className="h t2">
              <input
                id={id}
                type="checkbox"
                checked={form.subtasks}
                onChange={({ target }) => edit({ subtasks: target.checked })}
              />
              <span className="prose">It may start other agents, within its run’s budget</span>
            </span>
          )}
        </Field>
        <Field label="Instructions" help="Given to the agent with every objective.">
          {(id) => <textarea id={id} rows={6} className="field" {...text("instructions")} />}
        </Field>
      </div>
      <Confinement profile={form} edit={edit} />
      <Saving
        noun="profile"
        editing={editing}
        ready={!hasUnread(form.budget)}
        save={save}
        remove={profile?.shipped ? undefined : remove}
      />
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
