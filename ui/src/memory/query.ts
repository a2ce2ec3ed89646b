import type { Commands, MemoryCommit } from "@contracts";
import { announce, report, useQuery, useStore } from "../state";
import { useOnReturn } from "../workspace/details";

/** Asks again when memory changes, and when a branch may have moved: that makes pages stale with no event of theirs. */
export function useMemory<N extends keyof Commands>(name: N, params: Commands[N]["params"] | null) {
  const version = useStore(({ changes }) => changes.memory);
  const query = useQuery(name, params, version);
  useOnReturn(query.reload);
  return query;
}

/** A commit stands even if its index or export then failed, so that is reported apart, with its repair. */
export async function committed(request: Promise<MemoryCommit>, says: string) {
  const { changeset, derived } = await request;
  announce(says);
  if (derived) report(derived);
  return changeset;
}
