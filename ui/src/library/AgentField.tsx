import { Field, Select } from "../kit";
import { useStore } from "../state";

/** The profile that runs an errand. Empty leaves the choice to the supervisor. */
export function AgentField({ profile, onChange }: { profile: string; onChange: (profile: string) => void }) {
  const profiles = useStore((state) => state.profiles);
  const options = [["", "The default agent"] as const, ...profiles.map(({ name }) => [name, name] as const)];
  return (
    <Field label="Written by">
      {(id) => <Select id={id} label="Written by" value={profile} options={options} onChange={onChange} />}
    </Field>
  );
}
