import type { Budget } from "@contracts";
import { useId } from "react";
import { BudgetFields } from "../budget/BudgetFields";
import { exactAmount, hasUnread, Select, Warning, Words } from "../kit";
import { prioritiesWith } from "../runs/actions";
import { isSettled, useQuery, useRuns } from "../state";

export type Options = { budget: Budget; priority: number; after: string | null };

export const USUAL: Options = { budget: {}, priority: 0, after: null };

/** What the closed panel still applies, in a few words. */
export function summaryOf({ budget, priority, after }: Options) {
  if (hasUnread(budget)) return "Check the budget";
  const { usd, tokens, time_ms } = budget;
  const limits = [
    typeof usd === "number" && exactAmount("usd", usd),
    typeof tokens === "number" && `${exactAmount("tokens", tokens)} tokens`,
    typeof time_ms === "number" && exactAmount("time", time_ms),
  ].filter(Boolean);
  const others = [after, priority].filter(Boolean).length;
  if (limits.length === 0) return others > 0 ? `Options: ${others}` : "Options";
  return `Up to ${limits[0]}${limits.length + others > 1 ? ` +${limits.length + others - 1}` : ""}`;
}

type Props = { workspace: string; options: Options; onChange: (options: Options) => void };

export function RunOptions({ workspace, options, onChange }: Props) {
  const id = useId();
  const earlier = useRuns(workspace, (run) => !isSettled(run) || run.id === options.after);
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
