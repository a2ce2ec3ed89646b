import type { Access, Profile } from "@contracts";
import { BudgetFields } from "../budget/BudgetFields";
import { Field } from "../kit";

/** Lists are edited as lines, blank ones included, and tidied when they are saved. */
export function tidied(access: Access): Access {
  const lines = (list: string[]) => list.map((line) => line.trim()).filter(Boolean);
  return { ...access, read: lines(access.read), write: lines(access.write), secrets: lines(access.secrets) };
}

type Props = { profile: Profile; edit: (change: Partial<Profile>) => void };

/** What each instance of a profile may spend and reach. */
export function Confinement({ profile: { budget, access }, edit }: Props) {
  const list = (name: "read" | "write" | "secrets", placeholder: string) => (id: string) => (
    <textarea
      id={id}
      className="field mono"
      rows={Math.max(1, access[name].length)}
      spellCheck={false}
      placeholder={placeholder}
      value={access[name].join("\n")}
      onChange={({ target }) => edit({ access: { ...access, [name]: target.value.split("\n") } })}
    />
  );
  return (
    <>
      <h3>
        <b>Budget of each instance</b>
      </h3>
      <BudgetFields
        instance
        label="Budget of each instance"
        placeholder="Default"
        budget={budget}
        onChange={(changed) => edit({ budget: changed })}
      />
      <h3>
        <b>Sandbox</b> <span className="sm t3">beyond its worktree, temporary files and caches</span>
      </h3>
      <div className="form">
        <Field label="May read" help="One path a line: absolute, or starting with ~/.">
          {list("read", "Nothing more")}
        </Field>
        <Field label="May write">{list("write", "Nothing more")}</Field>
        <Field label="Secrets" help="One name a line, from Settings or the environment. Each becomes a variable.">
          {list("secrets", "None")}
        </Field>
        <Field label="Network">
          {(id) => (
            <span className="h t2">
              <input
                id={id}
                type="checkbox"
                checked={!access.offline}
                onChange={({ target }) => edit({ access: { ...access, offline: !target.checked } })}
              />
              <span className="prose">Without it, the agent reaches its model and nothing else</span>
            </span>
          )}
        </Field>
      </div>
    </>
  );
}
