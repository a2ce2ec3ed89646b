import type { Budget, Measure } from "@contracts";
import { type ReactNode, useId } from "react";
import { AmountInput } from "../kit";
import { MEASURES } from "./words";

const KEYS = { usd: "usd", tokens: "tokens", time: "time_ms", memory: "memory_bytes", processes: "processes" } as const;

type Props = {
  label: string;
  budget: Budget;
  onChange: (budget: Budget) => void;
  /** An instance also has limits on memory and processes. */
  instance?: boolean;
  /** What an empty field means. */
  placeholder?: string;
  children?: ReactNode;
};

export function BudgetFields({ label, budget, onChange, instance, placeholder = "No limit", children }: Props) {
  const id = useId();
  const measures: Measure[] = instance ? ["usd", "tokens", "time", "memory", "processes"] : ["usd", "tokens", "time"];
  return (
    <fieldset className="fields" aria-label={label}>
      {measures.map((measure) => (
        <div key={measure} className="short">
          <label htmlFor={id + measure}>{MEASURES[measure]}</label>
          <AmountInput
            id={id + measure}
            measure={measure}
            placeholder={placeholder}
            value={budget[KEYS[measure]]}
            onChange={(value) => onChange({ ...budget, [KEYS[measure]]: value })}
          />
        </div>
      ))}
      {children}
    </fieldset>
  );
}
