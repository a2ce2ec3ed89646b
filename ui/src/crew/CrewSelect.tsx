import type { FactorySummary } from "@contracts";
import { Select } from "../kit";
import { useQuery, useStore } from "../state";
import { type Crew, choiceOf, chosen } from "./crew";

/** The factories that a run here can name. Undefined until they are known. */
export function useFactories(workspace: string | null | undefined): FactorySummary[] | undefined {
  const { data } = useQuery("factory.list", workspace === undefined ? null : { workspace });
  return data?.filter(({ shadowed }) => !shadowed);
}

type Props = {
  id?: string;
  crew: Crew;
  factories: FactorySummary[] | undefined;
  onChange: (crew: Crew) => void;
};

export function CrewSelect({ id, crew, factories = [], onChange }: Props) {
  const profiles = useStore((state) => state.profiles);
  const teams = useStore((state) => state.teams);
  const options = [
    ...profiles.map(({ name }) => [name, name, "Agents"] as const),
    ...factories.map(({ name }) => [`factory:${name}`, `${name} factory`, "Factories"] as const),
    ...teams.map(({ name }) => [`team:${name}`, `${name} team`, "Teams"] as const),
  ];
  const value = choiceOf(crew);
  const unlisted = !options.some(([option]) => option === value);
  return (
    <Select
      id={id}
      label="Agent, factory or team"
      value={value}
      options={unlisted ? [[value, value.split(":").reverse().join(" ") || "Default"], ...options] : options}
      onChange={(choice) => onChange(chosen(choice))}
    />
  );
}
