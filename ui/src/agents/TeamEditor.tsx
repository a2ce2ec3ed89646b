import type { Member, Team } from "@contracts";
import { useId } from "react";
import { BudgetFields } from "../budget/BudgetFields";
import { useFactories } from "../crew/CrewSelect";
import { TEAM_FACTORY } from "../crew/crew";
import { call } from "../host";
import { Button, createEdits, Field, hasUnread, Saving, Select, takeFocus, useEditing } from "../kit";
import { announce, useStore, useWorkspace } from "../state";

const useEdits = createEdits<Team>();

export function TeamEditor({ team, onSaved }: { team: Team | undefined; onSaved: (name: string) => void }) {
  const id = useId();
  const editing = useEditing(useEdits, team);
  const profiles = useStore((state) => state.profiles).map(({ name }) => name);
  const factories = useFactories(useWorkspace()?.id ?? null) ?? [];
  const member = (role: string): Member => ({ role, profile: profiles[0] ?? "", approve: false });
  const usual = factories.find(({ name }) => name === TEAM_FACTORY)?.roles ?? [];
  const blank: Team = { name: "", revision: 0, members: usual.map(member), budget: {}, max_parallel: null };
  const form = editing.edited ?? team ?? blank;
  const { members, budget, max_parallel } = form;
  const edit = (change: Partial<Team>) => editing.keep({ ...form, ...change });
  const save = async (revision: number) => {
    const named = members.map((each) => ({ ...each, role: each.role.trim().toLowerCase() }));
    const saved = await call(
      "team.save",
      { name: form.name.trim(), members: named.filter(({ role }) => role), budget, max_parallel },
      { revision },
    );
    announce(`Saved the team ${saved.name}`);
    onSaved(saved.name);
  };
  return (
    <section className="sheet v editor" aria-label="Team">
      <div className="h">
        <h2 className="subject cut">{team?.name ?? "New team"}</h2>
        {team && <code className="xs t3">revision {team.revision}</code>}
      </div>
      {!team && (
        <div className="form">
          <Field label="Name" help="As given to reeve run --team.">
            {(field) => (
              <input
                id={field}
                ref={takeFocus}
                className="field mono"
                spellCheck={false}
                value={form.name}
                onChange={({ target }) => edit({ name: target.value })}
              />
            )}
          </Field>
        </div>
      )}
      <h3>
        <b>Members</b> <span className="sm t3">A role that is left out is filled as the factory says</span>
      </h3>
      <ul className="members v sm" aria-label="Members">
        {members.map((each, at) => {
          const change = (changed: Partial<Member>) => edit({ members: members.with(at, { ...each, ...changed }) });
          const role = each.role || "the new role";
          return (
            <li key={at} className="h wrap">
              <input
                ref={each.role ? undefined : takeFocus}
                className="field"
                aria-label={`Role ${at + 1}`}
                placeholder="Role"
                list={`${id}roles`}
                spellCheck={false}
                value={each.role}
                onChange={({ target }) => change({ role: target.value })}
              />
              <Select
                label={`Who plays ${role}`}
                value={each.profile}
                options={[...new Set([...profiles, each.profile])].map((name) => [name, name])}
                onChange={(profile) => change({ profile })}
              />
              <label className="h tight t2">
                <input
                  type="checkbox"
                  aria-label={`I approve its handoffs: ${role}`}
                  checked={each.approve}
                  onChange={({ target }) => change({ approve: target.checked })}
                />
                I approve its handoffs
              </label>
              <Button
                variant="quiet"
                className="end"
                icon="close"
                label={`Take out ${role}`}
                onClick={() => edit({ members: members.toSpliced(at, 1) })}
              />
            </li>
          );
        })}
        <li>
          <Button icon="plus" keys="a" onClick={() => edit({ members: [...members, member("")] })}>
            Add a role
          </Button>
        </li>
      </ul>
      <datalist id={`${id}roles`}>
        {[...new Set(factories.flatMap(({ roles }) => roles))].map((role) => (
          <option key={role} value={role} />
        ))}
      </datalist>
      <h3>
        <b>Shared limits</b> <span className="sm t3">Over all of its runs. The budget is for one day</span>
      </h3>
      <BudgetFields label="Shared limits" budget={budget} onChange={(changed) => edit({ budget: changed })}>
        <div className="short">
          <label htmlFor={`${id}parallel`}>Agents at once</label>
          <input
            id={`${id}parallel`}
            className="field mono"
            inputMode="numeric"
            placeholder="No limit"
            maxLength={4}
            value={max_parallel ?? ""}
            onChange={({ target: { value } }) => /^\d*$/.test(value) && edit({ max_parallel: value ? +value : null })}
          />
        </div>
      </BudgetFields>
      <Saving
        noun="team"
        editing={editing}
        ready={!hasUnread(budget)}
        save={save}
        remove={{ keeps: "Its profiles and past runs are kept.", act: () => call("team.remove", { name: form.name }) }}
      />
    </section>
  );
}
