import type { Measure } from "@contracts";
import { type ComponentProps, useId, useState } from "react";
import { EXAMPLES, exactAmount, parseAmount } from "./amounts";

type Props = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  measure: Measure;
  /** Null for none, and NaN while what is typed cannot be read. */
  value: number | null | undefined;
  onChange: (value: number | null) => void;
};

export function AmountInput({ measure, value = null, onChange, required, ...rest }: Props) {
  const [typed, setTyped] = useState<{ text: string; value: number | null }>();
  const [editing, setEditing] = useState(false);
  const help = useId();
  const unread = Number.isNaN(value);
  const stored = value === null || unread ? "" : exactAmount(measure, value);
  // "$" and "10" are on the way to an amount, so they are no error yet.
  const wrong = unread && !editing;
  return (
    <span className="amount">
      <input
        className="field mono"
        spellCheck={false}
        placeholder={required ? undefined : "No limit"}
        {...rest}
        aria-invalid={wrong}
        aria-describedby={unread ? help : undefined}
        value={typed && Object.is(typed.value, value) ? typed.text : stored}
        onFocus={() => setEditing(true)}
        onBlur={() => setEditing(false)}
        onChange={({ target: { value: text } }) => {
          const read = parseAmount(measure, text) ?? (required ? Number.NaN : null);
          setTyped({ text, value: read });
          onChange(read);
        }}
      />
      {unread && (
        <span id={help} className={`xs ${wrong ? "fail" : "t3"}`}>
          Such as {EXAMPLES[measure]}
        </span>
      )}
    </span>
  );
}
