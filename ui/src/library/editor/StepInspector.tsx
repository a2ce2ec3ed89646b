import type { Factory, FactoryStep, Problem } from "@contracts";
import { BudgetFields } from "../../budget/BudgetFields";
import { AmountInput, Button, Field, Hint, Icon, Part, Select, visible } from "../../kit";
import { KINDS, ROLE_TOOLS } from "../kinds";
import { Problems } from "../Problems";
import { Tick, ToolTicks } from "../Ticks";
import { ADDED } from "./Canvas";
import { change, connect, rename, setKind, stepOf, type Way } from "./edits";
import { CountField, NameField } from "./fields";
import { NOWHERE } from "./StepPicker";
import type { Actions } from "./useEditor";

const MAX_LOOPS = 20;
const MAX_BRANCHES = 8;

const JOINS = [
  ["all", "When all succeed"],
  ["quorum", "When a quorum succeeds"],
  ["first", "At the first success"],
] as const;

type Props = {
  factory: Factory;
  step: FactoryStep;
  problems: Problem[] | undefined;
  actions: Actions;
  onPick: (way: Way) => void;
  onDone: () => void;
};

type Setter = (fields: Partial<FactoryStep>, typing?: boolean) => void;

export function StepInspector({ factory, step, problems = [], actions, onPick, onDone }: Props) {
  const { id, kind, on_loop } = step;
  const set: Setter = (fields, typing) =>
    actions.edit(({ factory }) => change(factory, id, fields), typing ? `${id} ${Object.keys(fields)}` : undefined);
  const own = problems.filter(({ steps }) => steps.includes(id));
  const edge = (way: Exclude<Way, "branch">, label: string, chord: string, to: string | null | undefined) => {
    const target = stepOf(factory, to ?? null);
    return (
      <Field label={label}>
        {(field) => (
          <button
            id={field}
            type="button"
            className="field h tight edge"
            aria-label={`${label}: ${to ?? NOWHERE[way]}`}
            aria-haspopup="dialog"
            onClick={() => onPick(way)}
          >
            {target && <Icon name={KINDS[target.kind].icon} tone="t2" />}
            <span className={`cut grow ${to ? "" : "t2"}`}>{visible(to ?? NOWHERE[way])}</span>
            <Hint chord={chord} />
          </button>
        )}
      </Field>
    );
  };
  return (
    <>
      <Part>
        <div className="form">
          <Field label="Name">
            {(field) => (
              <NameField
                id={field}
                name={id}
                taken={factory.steps.map((each) => each.id)}
                onRename={(to) =>
                  actions.edit(({ factory, selected }) => ({
                    factory: rename(factory, id, to),
                    selected: selected === id ? to : selected,
                  }))
                }
                onDone={onDone}
              />
            )}
          </Field>
          <Field label="Kind" help={KINDS[kind].does}>
            {(field) => (
              <Select
                id={field}
                label="Kind"
                value={kind}
                options={ADDED.map((each) => [each, KINDS[each].word])}
                onChange={(next) => actions.edit(({ factory }) => setKind(factory, id, next))}
              />
            )}
          </Field>
        </div>
      </Part>
      <Part>
        {kind === "agent" && <Agent factory={factory} step={step} set={set} />}
        {kind === "command" && <Command step={step} set={set} />}
        {kind === "human" && (
          <Prompt label="Question" placeholder="What should the person decide?" step={step} set={set} />
        )}
        {kind === "parallel" && (
          <Parallel
            step={step}
            set={set}
            onAdd={() => onPick("branch")}
            onRemove={(to) => actions.edit(({ factory }) => connect(factory, id, "branch", to))}
          />
        )}
        {(kind === "command" || kind === "gate") && (
          <Tick on={step.expect_failure} onChange={(expect_failure) => set({ expect_failure })}>
            {kind === "gate" ? "Succeed only if a check newly fails" : "Succeed only if the command fails"}
          </Tick>
        )}
      </Part>
      <Part>
        <div className="form">
          {edge("success", "On success", "c", step.on_success)}
          {edge("loop", "Loop to", "l", on_loop?.to)}
          {on_loop && (
            <Field label="Most loops">
              {(field) => (
                <CountField
                  id={field}
                  value={on_loop.max}
                  max={MAX_LOOPS}
                  onChange={(max) => set({ on_loop: { ...on_loop, max } }, true)}
                />
              )}
            </Field>
          )}
          {edge("failure", "On failure", "f", step.on_failure)}
        </div>
      </Part>
      {own.length > 0 && (
        <div className="pinned">
          <Problems problems={own} />
        </div>
      )}
    </>
  );
}

type Fields = { step: FactoryStep; set: Setter };

function Prompt({ label, placeholder, step, set }: Fields & { label: string; placeholder: string }) {
  return (
    <textarea
      className="field"
      data-field="first"
      rows={8}
      aria-label={label}
      placeholder={placeholder}
      value={step.prompt}
      onChange={({ target }) => set({ prompt: target.value }, true)}
    />
  );
}

function Agent({ factory, step, set }: Fields & { factory: Factory }) {
  const names = factory.roles.map(({ name }) => name);
  const granted = factory.roles.find(({ name }) => name === step.role)?.tools ?? [];
  const offered = ROLE_TOOLS.filter((tool) => granted.includes(tool) || step.tools?.includes(tool));
  return (
    <>
      <div className="form">
        <Field label="Role">
          {(field) => (
            <Select
              id={field}
              label="Role"
              value={step.role ?? ""}
              options={[...new Set([...names, step.role ?? ""])].map((name) => [name, visible(name) || "None"])}
              onChange={(role) => set({ role: role || null, tools: null })}
            />
          )}
        </Field>
      </div>
      <Prompt label="Prompt" placeholder="What should the agent do at this step?" step={step} set={set} />
      {offered.length > 0 && (
        <ToolTicks
          label="Tools of this step"
          offered={offered}
          tools={step.tools ?? granted}
          onChange={(tools) =>
            set({
              tools: tools.length === granted.length && tools.every((tool) => granted.includes(tool)) ? null : tools,
            })
          }
        />
      )}
      <div className="apart">
        <Tick on={step.approve} onChange={(approve) => set({ approve })}>
          I approve its handoff
        </Tick>
        <Tick on={step.sets_criteria} onChange={(sets_criteria) => set({ sets_criteria })}>
          It sets the acceptance criteria
        </Tick>
      </div>
      <BudgetFields
        key={step.id}
        label="Budget of this step"
        budget={step.budget}
        onChange={(budget) => set({ budget }, true)}
      />
    </>
  );
}

function Command({ step, set }: Fields) {
  return (
    <>
      <textarea
        className="field mono exact"
        data-field="first"
        rows={3}
        spellCheck={false}
        aria-label="Command"
        placeholder="make docs"
        value={step.run ?? ""}
        onChange={({ target }) => set({ run: target.value || null }, true)}
      />
      <div className="form">
        <Field label="Time limit">
          {(field) => (
            <AmountInput
              key={step.id}
              id={field}
              measure="time"
              placeholder="30 min"
              value={step.budget.time_ms}
              onChange={(time_ms) => set({ budget: { time_ms } }, true)}
            />
          )}
        </Field>
      </div>
    </>
  );
}

function Parallel({ step, set, onAdd, onRemove }: Fields & { onAdd: () => void; onRemove: (id: string) => void }) {
  return (
    <>
      <ul aria-label="Branches">
        {step.branches.map((id, at) => (
          <li key={at} className="h sm">
            <Icon name="branch" tone="t2" />
            <span className="cut grow">{visible(id)}</span>
            <Button variant="quiet" icon="close" label={`Take out the branch ${id}`} onClick={() => onRemove(id)} />
          </li>
        ))}
      </ul>
      <Button icon="plus" hint="b" data-field="first" onClick={onAdd}>
        Add a branch
      </Button>
      <Tick on={step.for_each_task} onChange={(for_each_task) => set({ for_each_task })}>
        Take its one branch for each task
      </Tick>
      <div className="form">
        <Field label="Join">
          {(field) => (
            <Select
              id={field}
              label="Join"
              value={step.join}
              options={JOINS}
              onChange={(join) =>
                set({ join, quorum: join === "quorum" ? Math.floor(step.branches.length / 2) + 1 : null })
              }
            />
          )}
        </Field>
        {step.join === "quorum" && (
          <Field label="Quorum">
            {(field) => (
              <CountField
                id={field}
                value={step.quorum ?? 0}
                max={MAX_BRANCHES}
                onChange={(quorum) => set({ quorum }, true)}
              />
            )}
          </Field>
        )}
      </div>
    </>
  );
}
