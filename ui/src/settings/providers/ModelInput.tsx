import { useEffect, useId, useState } from "react";
import { call } from "../../host";
import { useProviders } from "./known";

type Props = {
  id?: string;
  label?: string;
  placeholder?: string;
  /** Whether it is for the built-in agent, whose models Reeve can suggest. */
  builtin: boolean;
  value: string;
  onChange: (value: string) => void;
};

/** A model's name. No provider is asked for its models until a person enters the field. */
export function ModelInput({ id, label, placeholder, builtin, value, onChange }: Props) {
  const list = useId();
  const [entered, setEntered] = useState(false);
  const { data } = useProviders(builtin && entered);
  const [listed, setListed] = useState<Record<string, string[]>>({});
  useEffect(() => {
    for (const { spec, missing_key } of data?.providers ?? []) {
      if (missing_key) continue;
      // These are only suggestions. The provider's own row says why it does not answer.
      call("provider.models", { name: spec.name }).then(
        (models) => setListed((all) => ({ ...all, [spec.name]: models.map((model) => `${spec.name}/${model.id}`) })),
        () => {},
      );
    }
  }, [data]);
  const suggested = [
    ...Object.keys(data?.routing.aliases ?? {}),
    ...(data?.providers.flatMap(({ spec }) => [spec.name, ...(listed[spec.name] ?? [])]) ?? []),
  ];
  return (
    <>
      <input
        id={id}
        className="field mono model-input"
        aria-label={label}
        list={builtin ? list : undefined}
        placeholder={placeholder}
        spellCheck={false}
        autoComplete="off"
        value={value}
        onFocus={() => setEntered(true)}
        onChange={({ target }) => onChange(target.value)}
      />
      <datalist id={list}>
        {[...new Set(suggested)].map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}
