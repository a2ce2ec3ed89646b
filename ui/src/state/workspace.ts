import type { Workspace } from "@contracts";
import { useNavigation } from "./navigation";
import { useStore } from "./store";

/** The workspace that the window is in, unless none has been added. */
export function useWorkspace(): Workspace | undefined {
  const chosen = useNavigation((navigation) => navigation.workspace);
  return useStore(({ workspaces }) => workspaces.find(({ id }) => id === chosen) ?? workspaces[0]);
}

/** The id that lists are narrowed to; null for all workspaces. */
export function useScope(): string | null {
  const workspace = useWorkspace();
  return useNavigation(({ everywhere }) => (everywhere ? null : (workspace?.id ?? null)));
}
