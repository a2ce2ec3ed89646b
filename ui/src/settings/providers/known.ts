import type { ApiError, ProviderKind, ProviderTest } from "@contracts";
import { create } from "zustand";
import { call, toApiError } from "../../host";
import { go, useQuery, useStore } from "../../state";

/** Rises whenever a provider, an MCP server or a skill changes. */
export const useEquipmentChanges = () => useStore(({ changes }) => changes.equipment);

export const useProviders = (wanted = true) => useQuery("provider.list", wanted ? {} : null, useEquipmentChanges());

/** The kind of provider that is being added. */
export const useAdding = create<{ kind: ProviderKind | null }>(() => ({ kind: null }));

/** From anywhere. */
export function addProvider(kind: ProviderKind) {
  go({ screen: "settings", page: "providers" });
  useAdding.setState({ kind });
}

/** One with neither is under way. */
type Test = { passed?: ProviderTest; error?: ApiError };

/** The latest connection test of each provider. */
export const useTests = create(() => new Map<string, Test | undefined>());

export const noteTest = (name: string, test?: Test) => useTests.setState((all) => new Map(all).set(name, test), true);

export async function testProvider(name: string) {
  const begun = {};
  noteTest(name, begun);
  const ended = await call("provider.test", { name }).then(
    (passed) => ({ passed }),
    (thrown) => ({ error: toApiError(thrown) }),
  );
  // It may have been edited meanwhile.
  if (useTests.getState().get(name) === begun) noteTest(name, ended);
}
