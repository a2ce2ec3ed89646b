import type { Budget } from "@contracts";
import { useId } from "react";
import { BudgetFields } from "../budget/BudgetFields";
import { exactAmount, hasUnread, Select, Warning, Words } from "../kit";
import { prioritiesWith } from "../runs/actions";
import { ModelInput } from "../settings/providers/ModelInput";
import { isSettled, useQuery, useRuns, useRuntime, useStore } from "../state";

export type Options = {
  budget: Budget;
  priority: number;
  after: string | null;
  /** As typed, one a line. */
  criteria: string;
  scope: string;
  rivals: string[];
  model: string;
};

export const USUAL: Options = { budget: {}, priority: 0, after: null, criteria: "", scope: "", rivals: [], model: "" };

const MAX_RIVALS = 7;

const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

export const specOf = ({ criteria, scope, model, ...rest }: Options) => ({
  ...rest,
  model: model.trim() || null,
  criteria: linesOf(criteria),
  scope: linesOf(scope),
});

/** What the closed panel still applies, in a few words. */
export function summaryOf({ budget, priority, after, criteria, scope, rivals, model }: Options) {
  if (hasUnread(budget)) return "Check the budget";
  const { usd, tokens, time_ms } = budget;
  const limits = [
    typeof usd === "number" && exactAmount("usd", usd),
    typeof tokens === "number" && `${exactAmount("tokens", tokens)} tokens`,
    typeof time_ms === "number" && exactAmount("time", time_ms),
  ].filter(Boolean);
  const others = [after, priority, criteria.trim(), scope.trim(), model.trim()].filter(Boolean).length;
  const more = limits.length + others;
  if (rivals.length > 0) return `Best of ${rivals.length + 1}${more > 0 ? ` +${more}` : ""}`;
  if (limits.length === 0) return others > 0 ? `Options: ${others}` : "Options";
  return `Up to ${limits[0]}${more > 1 ? ` +${more - 1}` : ""}`;
}

type Props = { workspace: string; profile: string | undefined; options: Options; onChange: (options: Options) => void };

export function RunOptions({ workspace, profile, options, onChange }: Props) {
  const id = useId();
  const earlier = useRuns(workspace, (run) => (!isSettled(run) && !run.purpose) || run.id === options.after);
  const profiles = useStore((state) => state.profiles);
  const others = profiles.filter(({ name }) => name !== profile);
  const own = profiles.find(({ name }) => name === profile);
  const runtime = useRuntime(own?.runtime);
  const { rivals } = options;
  const lines = (key: "criteria" | "scope", label: string, placeholder: string) => (
    <div className="lines">
      <label htmlFor={id + key}>{label}</label>
      <textarea
        id={id + key}
        className="field"
        rows={2}
        placeholder={placeholder}
        value={options[key]}
        onChange={({ target }) => onChange({ ...options, [key]: target.value })}
      />
    </div>
  );
  return (
    <div className="run-options card">
      <BudgetFields
        label="Options of this run"
        placeholder="Default"
        budget={options.budget}
        onChange={(budget) => onChange({ ...options, budget })}
      >
        <div className="after">
          <label htmlFor={`${id}after`}>Start</label>
          <Select
            id={`${id}after`}
            label="Start"
            value={options.after ?? ""}
            options={[
              ["", "As soon as it may"],
              ...earlier.map((run) => [run.id, `After “${run.title}” lands`] as const),
            ]}
            onChange={(after) => onChange({ ...options, after: after || null })}
          />
        </div>
        <div>
          <label htmlFor={`${id}priority`}>Priority</label>
          <Select
            id={`${id}priority`}
            label="Priority"
            value={String(options.priority)}
            options={prioritiesWith(options.priority)}
            onChange={(level) => onChange({ ...options, priority: Number(level) })}
          />
        </div>
      </BudgetFields>
      <div className="fields">
        {runtime?.capabilities.model && (
          <div className="after">
            <label htmlFor={`${id}model`}>Model</label>
            <ModelInput
              id={`${id}model`}
              builtin={runtime.name === "builtin"}
              placeholder={own?.model ?? runtime.model ?? "The agent’s own"}
              value={options.model}
              onChange={(model) => onChange({ ...options, model })}
            />
          </div>
        )}
        {lines("criteria", "Acceptance criteria", "One a line, such as: Rejects negative fares")}
        {lines("scope", "Scope", "Paths to stay within, one a line, such as: src/fares")}
      </div>
      {profile && others.length > 0 && (
        <fieldset className="rivals h wrap sm" aria-label="Also give it to">
          <span className="xs t3">Also give it to</span>
          {others.map(({ name }) => (
            <label key={name} className="h tight">
              <input
                type="checkbox"
                checked={rivals.includes(name)}
                disabled={rivals.length >= MAX_RIVALS && !rivals.includes(name)}
                onChange={({ target }) =>
                  onChange({
                    ...options,
                    rivals: target.checked ? [...rivals, name] : rivals.filter((rival) => rival !== name),
                  })
                }
              />
              {name}
            </label>
          ))}
          {rivals.length > 0 && <span className="xs t3">They share the budget, and the best change is kept.</span>}
        </fieldset>
      )}
    </div>
  );
}

/** What the run would be warned of, before it starts. None of it stops a start. */
export function Forewarnings(run: { workspace: string; profile: string; budget: Budget }) {
  const { latest } = useQuery("operation.warnings", { ...run, budget: hasUnread(run.budget) ? null : run.budget });
  if (!latest?.length) return null;
  return (
    <Warning>
      {latest.map((warning) => (
        <p key={warning} className="prose" role="status">
          <Words text={warning} />
        </p>
      ))}
    </Warning>
  );
}
