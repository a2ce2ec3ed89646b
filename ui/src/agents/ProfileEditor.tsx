import type { Capabilities, Permissions, Profile } from "@contracts";
import { call } from "../host";
import {
  Button,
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
import { ModelInput } from "../settings/providers/ModelInput";
import { announce, go, useDiagnosis } from "../state";
import { READINESS } from "../workspace/Health";
import { Confinement, tidied } from "./Confinement";
import { Equipment } from "./Equipment";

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
  memory: { mode: "write", tokens: 1500 },
  mcp_servers: [],
  skills: [],
};

const MODES: Record<Permissions, string> = {
  ask: "You answer each request.",
  smart: "An answer covers requests of the same pattern for the rest of the run.",
  plan: "It only reads, until you have approved its plan.",
  auto: "Only its questions reach you.",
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
  const builtin = form.runtime === "builtin";
  const edit = (change: Partial<Profile>) => editing.keep({ ...form, ...change });
  const text = (name: "name" | "role" | "command" | "instructions") => ({
    value: form[name] ?? "",
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => edit({ [name]: target.value }),
  });

  const save = async (revision: number) => {
    const { role, instructions, permissions, budget, subtasks, skills, memory } = form;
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
        skills,
        memory,
        mcp_servers: can?.mcp === false ? [] : form.mcp_servers,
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
          {builtin && (
            <div className="h right">
              <Button onClick={() => go({ screen: "settings", page: "providers" })}>Set up a provider</Button>
            </div>
          )}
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
          <Field label="Model" help={builtin && "An alias, a provider’s name, or PROVIDER/MODEL."}>
            {(id) => (
              <ModelInput
                id={id}
                builtin={builtin}
                placeholder="The runtime’s default"
                value={form.model ?? ""}
                onChange={(model) => edit({ model })}
              />
            )}
          </Field>
        )}
        {can?.needs_command && (
          <Field label="Command" help="Runs through the shell, in the run’s worktree and inside the sandbox.">
            {(id) => <textarea id={id} rows={3} className="field mono" {...text("command")} />}
          </Field>
        )}
        {can?.permissions && (
          <Field
            label="Permissions"
            help={`${MODES[form.permissions]} It stays inside the sandbox, and cannot land anything.`}
          >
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
      <Equipment profile={form} mcp={!!can?.mcp} edit={edit} />
      <Confinement profile={form} edit={edit} />
      <Saving
        noun="profile"
        editing={editing}
        ready={!hasUnread([form.budget, form.memory])}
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
