import { useId, useState } from "react";
import { flushSync } from "react-dom";
import { onKeys } from "../../kit";

type NameProps = {
  id: string;
  name: string;
  taken: string[];
  onRename: (name: string) => void;
  /** Called after Enter. */
  onDone?: () => void;
};

/** Edges follow a name, so it is taken only when it is whole: on Enter, or when the field is left. */
export function NameField({ id, name, taken, onRename, onDone }: NameProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const help = useId();
  const wanted = typed?.trim() ?? name;
  const refusal =
    wanted === "" ? "It needs a name." : wanted !== name && taken.includes(wanted) && "That name is taken.";
  const take = () => {
    if (!refusal && wanted !== name) onRename(wanted);
    setTyped(null);
  };
  return (
    <>
      <input
        id={id}
        className="field"
        data-field="name"
        spellCheck={false}
        aria-invalid={!!refusal}
        aria-describedby={refusal ? help : undefined}
        value={typed ?? name}
        onChange={({ target }) => setTyped(target.value)}
        onBlur={take}
        onKeyDown={(event) => {
          if (event.key === "Escape") flushSync(() => setTyped(null));
          else onKeys({ enter: !refusal && (onDone ?? take) })(event);
        }}
      />
      {refusal && (
        <span id={help} className="xs fail">
          {refusal}
        </span>
      )}
    </>
  );
}

type CountProps = { id: string; value: number; max: number; onChange: (value: number) => void };

/** A whole number from 1. While the field is empty, the last one stands. */
export function CountField({ id, value, max, onChange }: CountProps) {
  const [isEmpty, setEmpty] = useState(false);
  return (
    <input
      id={id}
      className="field mono count"
      type="number"
      min={1}
      max={max}
      value={isEmpty ? "" : value}
      onBlur={() => setEmpty(false)}
      onChange={({ target }) => {
        setEmpty(target.value === "");
        if (/^\d{1,4}$/.test(target.value)) onChange(Number(target.value));
      }}
    />
  );
}
