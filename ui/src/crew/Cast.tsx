import type { FactorySummary, Role } from "@contracts";
import { useId } from "react";
import { ErrorPanel, Icon, Select, Visible, Warning } from "../kit";
import { roleName, useQuery, useStore } from "../state";
import type { Crew } from "./crew";
import "./crew.css";

type Props = { workspace: string; crew: Crew; factories: FactorySummary[] | undefined; onChange: (crew: Crew) => void };

/** Who plays each role of the chosen factory. */
export function Cast({ workspace, crew, factories = [], onChange }: Props) {
  const id = useId();
  const profiles = useStore((state) => state.profiles).map(({ name }) => [name, name] as const);
  const team = useStore(({ teams }) => teams.find(({ name }) => name === crew.team));
  const { data, error } = useQuery("factory.get", crew.factory ? { name: crew.factory, workspace } : null);
  const summary = data?.summary ?? factories.find(({ name }) => name === crew.factory);
  const memberOf = (role: string) => team?.members.find((member) => member.role === role);
  const usual = (role: Role) => {
    const named = crew.profile ?? memberOf(role.name)?.profile ?? role.profile;
    if (named) return `Default: ${named}`;
    return role.other_vendor_than ? `Not ${roleName(role.other_vendor_than)}’s vendor` : "Default";
  };
  const cast = (role: string, profile: string) =>
    onChange({
      ...crew,
      cast: [
        ...crew.cast.filter((member) => member.role !== role),
        ...(profile ? [{ role, profile, approve: memberOf(role)?.approve ?? false }] : []),
      ],
    });
  return (
    <div className="cast v">
      <p className="cut sm t2" title={summary?.description}>
        <Visible text={summary?.description || " "} />
      </p>
      <fieldset className="fields" aria-label="Who plays each role">
        {crew.team ? (
          <div>
            <label htmlFor={id}>Factory</label>
            <Select
              id={id}
              label="Factory"
              value={crew.factory ?? ""}
              options={factories.map(({ name }) => [name, name])}
              onChange={(factory) => onChange({ ...crew, factory, cast: [] })}
            />
          </div>
        ) : (
          <div>
            <label htmlFor={id}>Every role</label>
            <Select
              id={id}
              label="Every role"
              value={crew.profile ?? ""}
              options={[["", "As the factory says"], ...profiles]}
              onChange={(profile) => onChange({ ...crew, profile: profile || null })}
            />
          </div>
        )}
        {summary?.roles.map((name) => {
          const role = data?.factory?.roles.find((each) => each.name === name);
          return (
            <div key={name}>
              <label htmlFor={id + name} className="h tight">
                {roleName(name)}
                {role && !role.tools.includes("edit") && <Icon name="lock" small label="read-only" />}
              </label>
              <Select
                id={id + name}
                label={roleName(name)}
                value={crew.cast.find((member) => member.role === name)?.profile ?? ""}
                options={[["", role ? usual(role) : "Default"], ...profiles]}
                onChange={(profile) => cast(name, profile)}
              />
            </div>
          );
        })}
      </fieldset>
      <ErrorPanel error={error} />
      {summary?.problems[0] && (
        <Warning>
          <p className="prose">
            <b>This factory has a problem.</b> <Visible text={summary.problems[0].message} />
          </p>
        </Warning>
      )}
    </div>
  );
}
