// Who does a run's work: an agent, a factory, or a team in a factory.

import type { Member, RunSpec } from "@contracts";

export type Crew = { profile: string | null; factory: string | null; team: string | null; cast: Member[] };

/** What a team runs unless it is told otherwise. */
export const TEAM_FACTORY = "standard";

export const crewOf = ({ profile, factory, team, cast }: Partial<RunSpec>): Crew => ({
  profile: profile ?? null,
  factory: factory ?? (team ? TEAM_FACTORY : null),
  team: team ?? null,
  cast: cast ?? [],
});

/** A choice is a profile's name, `factory:NAME` or `team:NAME`. No name holds a colon. */
export function chosen(choice: string): Crew {
  const [kind, name] = choice.split(":");
  return crewOf(name === undefined ? { profile: kind } : kind === "team" ? { team: name } : { factory: name });
}

export const choiceOf = ({ profile, factory, team }: Crew) =>
  team ? `team:${team}` : factory ? `factory:${factory}` : (profile ?? "");
