import { Icon } from "./Icon";

type Props<T extends string> = {
  label: string;
  value: T;
  /** Each value with its words, and in a `Select` perhaps the heading that it goes under. */
  options: readonly (readonly [T, string, string?])[];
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
  const under = (heading: string | undefined) =>
    options.flatMap(([option, words, group]) =>
      group === heading ? (
        <option key={option} value={option}>
          {words}
        </option>
      ) : (
        []
      ),
    );
  return (
    <span className={`select ${className ?? ""}`} data-chosen={options.find(([option]) => option === value)?.[1]}>
      <select
        id={id}
        className="field"
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value as T)}
      >
        {under(undefined)}
        {[...new Set(options.flatMap(([, , group]) => group ?? []))].map((heading) => (
          <optgroup key={heading} label={heading}>
            {under(heading)}
          </optgroup>
        ))}
      </select>
      <Icon name="down" tone="t3" small />
    </span>
  );
}
