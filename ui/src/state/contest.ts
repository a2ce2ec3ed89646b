// Best-of-N runs and their entrants.

import type { Operation } from "@contracts";

export type Contest = Partial<Pick<Operation, "entrants" | "winner">>;

/** It has not chosen yet, and so has no worktree of its own. */
export const isUndecided = ({ entrants = [], winner }: Contest) => entrants.length > 0 && !winner;

/** Its best-of-N run has taken over its change, and stands for it everywhere. */
export const hasWon = ({ entrant_of, changes }: Operation) => !!entrant_of && changes.length === 0;
