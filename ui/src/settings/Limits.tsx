import type { Budgets as Scopes } from "@contracts";
import { BudgetFields } from "../budget/BudgetFields";
import { AmountInput, Field } from "../kit";
import { useDiagnosis } from "../state";
import { LimitsForm } from "./LimitsForm";

const SCOPES: [keyof Scopes, string, string][] = [
  ["day", "Each day", "all runs together, until midnight"],
  ["run", "Each run", "unless it is started with its own"],
  ["instance", "Each instance", "unless its profile has its own"],
];

export function Budgets() {
  return (
    <LimitsForm
      table="budget"
      title="Budgets"
      says={
        <>
          Reeve warns at 80%. At the limit it stops the agent, keeps the work and asks you. Money leaves out what a
          subscription covers. A workspace’s daily budget is the <code>[budget]</code> table of its own settings.
        </>
      }
    >
      {(budgets, edit) =>
        SCOPES.map(([scope, name, note]) => (
          <div key={scope}>
            <h3 className="sm">
              <b>{name}</b> <span className="t3">{note}</span>
            </h3>
            <BudgetFields
              label={name}
              instance={scope === "instance"}
              budget={budgets[scope]}
              onChange={(budget) => edit({ ...budgets, [scope]: budget })}
            />
          </div>
        ))
      }
    </LimitsForm>
  );
}

type RowProps = Omit<Parameters<typeof AmountInput>[0], "id"> & { label: string; help?: string };

export function AmountRow({ label, help, ...input }: RowProps) {
  return (
    <Field label={label} help={help}>
      {(id) => <AmountInput id={id} {...input} />}
    </Field>
  );
}

export function Scheduler() {
  const runtimes = useDiagnosis().diagnosis?.runtimes ?? [];
  return (
    <LimitsForm
      table="scheduler"
      title="Scheduler"
      says="A run that does not fit waits its turn: the highest priority first, then the oldest."
    >
      {(now, edit) => {
        const perRuntime = (name: string, most: number | null) => {
          const { [name]: _, ...others } = now.max_per_runtime;
          edit({ ...now, max_per_runtime: most === null ? others : { ...others, [name]: most } });
        };
        const names = new Set([...runtimes.map(({ name }) => name), ...Object.keys(now.max_per_runtime)]);
        return (
          <div className="form wide">
            <AmountRow
              required
              label="Agents at once"
              measure="processes"
              value={now.max_agents}
              onChange={(most) => edit({ ...now, max_agents: most ?? Number.NaN })}
            />
            <AmountRow
              label="In one workspace"
              measure="processes"
              value={now.max_per_workspace}
              onChange={(most) => edit({ ...now, max_per_workspace: most })}
            />
            {[...names].map((name) => (
              <AmountRow
                key={name}
                label={runtimes.find((runtime) => runtime.name === name)?.label ?? name}
                measure="processes"
                value={now.max_per_runtime[name]}
                onChange={(most) => perRuntime(name, most)}
              />
            ))}
            <AmountRow
              required
              label="Checks at once"
              help="In all workspaces. Checks with the same lock never overlap, whatever this says."
              measure="processes"
              value={now.max_checks}
              onChange={(most) => edit({ ...now, max_checks: most ?? Number.NaN })}
            />
            <AmountRow
              required
              label="Memory to keep free"
              help="While the machine has less, no further agent starts."
              measure="memory"
              value={now.min_free_memory_bytes}
              onChange={(least) => edit({ ...now, min_free_memory_bytes: least ?? Number.NaN })}
            />
            <AmountRow
              required
              label="Flag silence after"
              help="An agent that shows no sign of work for this long joins Needs you. It is not stopped."
              measure="time"
              value={now.silent_after_ms}
              onChange={(after) => edit({ ...now, silent_after_ms: after ?? Number.NaN })}
            />
          </div>
        );
      }}
    </LimitsForm>
  );
}
