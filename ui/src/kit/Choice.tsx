import { Icon } from "./Icon";

type Props<T extends string> = {
  label: string;
  value: T;
  /** Each value with its words. */
  options: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
  className?: string;
};

/** A few choices side by side. */
export function Segments<T extends string>({ label, value, options, onChange, className }: Props<T>) {
  return (
    <fieldset className={`seg ${className ?? ""}`} aria-label={label}>
      {options.map(([option, words]) => (
        <button
          key={option}
          type="button"
          className="cut"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {words}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<T extends string>({
  id,
  label,
  value,
  options,
  onChange,
  className,
}: Props<T> & { id?: string }) {
  return (
    <span className={`select ${className ?? ""}`} data-chosen={options.find(([option]) => option === value)?.[1]}>
      <select
        id={id}
        className="field"
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value as T)}
      >
        {options.map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
      <Icon name="down" tone="t3" small />
    </span>
  );
}
