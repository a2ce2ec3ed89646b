import type { Factory, Problem, Role } from "@contracts";
import { useState } from "react";
import { flushSync } from "react-dom";
import { Button, Field, Part, plural, Select, visible } from "../../kit";
import { useStore } from "../../state";
import { ROLE_TOOLS } from "../kinds";
import { Problems } from "../Problems";
import { ToolTicks } from "../Ticks";
import { addRole, changeRole, renameRole } from "./edits";
import { NameField } from "./fields";
import { showLine } from "./TomlView";
import type { Actions, Editor } from "./useEditor";

const SAVED = {
  shipped: "Saving makes your own copy, which runs in place of the shipped one.",
  repository: "Saving makes your own copy, which runs in place of the repository’s.",
  library: "Another name saves it as another factory.",
};

/** The factory as a whole: its name, its roles and all its problems. */
export function FactoryInspector({ editor, withSteps }: { editor: Editor; withSteps: boolean }) {
  const { actions, problems = [], doc } = editor;
  // While TOML is being typed, the last factory that it described stays on show.
  const [factory, setFactory] = useState(doc.factory);
  if (doc.factory && doc.factory !== factory) setFactory(doc.factory);
  const { source } = actions.subject;
  const leadTo = ({ steps: [id], line }: Problem) =>
    withSteps ? id !== undefined && (() => actions.select(id)) : line !== null && (() => showLine(line));
  const cast = () => {
    flushSync(() => actions.edit(({ factory }) => addRole(factory)));
    document.querySelector<HTMLInputElement>(".role-form:last-of-type [data-field=name]")?.select();
  };
  return (
    <>
      {factory && (
        <fieldset aria-label="Factory" disabled={editor.unreadable}>
          <Part>
            <div className="form">
              <Field label="Name" help={source && SAVED[source]}>
                {(id) => (
                  <NameField
                    id={id}
                    name={factory.name}
                    taken={[]}
                    onRename={(name) => actions.edit(({ factory }) => ({ ...factory, name }))}
                  />
                )}
              </Field>
            </div>
            <textarea
              className="field"
              rows={3}
              aria-label="Description"
              placeholder="What is it for?"
              value={factory.description}
              onChange={({ target }) =>
                actions.edit(({ factory }) => ({ ...factory, description: target.value }), "description")
              }
            />
          </Part>
          <Part title="Roles">
            {factory.roles.map((role, at) => (
              <RoleForm key={at} factory={factory} role={role} actions={actions} />
            ))}
            <Button icon="plus" onClick={cast}>
              Add a role
            </Button>
          </Part>
        </fieldset>
      )}
      {problems.length > 0 && (
        <div className="pinned">
          <Problems problems={problems} leadTo={leadTo} />
        </div>
      )}
    </>
  );
}

const OTHER = "other ";
const PROFILE = "profile ";

function RoleForm({ factory, role, actions }: { factory: Factory; role: Role; actions: Actions }) {
  const profiles = useStore((state) => state.profiles);
  const { name, profile, other_vendor_than: other } = role;
  const set = (fields: Partial<Role>) => actions.edit(({ factory }) => changeRole(factory, name, fields));
  const names = factory.roles.map((each) => each.name);
  const known = profiles.map((each) => each.name);
  const steps = factory.steps.filter((step) => step.role === name).length;
  const after = (prefix: string, value: string) => (value.startsWith(prefix) ? value.slice(prefix.length) : null);
  return (
    <fieldset className="role-form card v" aria-label={`Role ${name}`}>
      <div className="form">
        <Field label="Role">
          {(id) => (
            <NameField
              id={id}
              name={name}
              taken={names}
              onRename={(to) => actions.edit(({ factory }) => renameRole(factory, name, to))}
            />
          )}
        </Field>
        <Field label="Played by">
          {(id) => (
            <Select
              id={id}
              label="Played by"
              value={profile ? PROFILE + profile : other ? OTHER + other : ""}
              options={[
                ["", "The run’s agent"],
                ...[...new Set(known.concat(profile ?? []))].map(
                  (each) => [PROFILE + each, known.includes(each) ? each : `${visible(each)} (unknown)`] as const,
                ),
                ...[...new Set(names.concat(other ?? []))]
                  .filter((each) => each !== name)
                  .map((each) => [OTHER + each, `Not ${visible(each)}’s vendor`] as const),
              ]}
              onChange={(value) => set({ profile: after(PROFILE, value), other_vendor_than: after(OTHER, value) })}
            />
          )}
        </Field>
      </div>
      <ToolTicks
        label={`Tools of ${name}`}
        offered={ROLE_TOOLS}
        tools={role.tools}
        onChange={(tools) => set({ tools })}
      />
      <div className="h xs t3">
        {plural(steps, "step")}
        {!role.tools.includes("edit") && ", read-only in the sandbox"}
        <Button
          className="end"
          variant="quiet"
          aria-label={`Remove the role ${name}`}
          onClick={() => actions.edit(({ factory }) => renameRole(factory, name, null))}
        >
          Remove
        </Button>
      </div>
    </fieldset>
  );
}
