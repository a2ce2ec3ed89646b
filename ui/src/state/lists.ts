import type { Operation } from "@contracts";
import { useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { hasWon } from "./contest";
import { useDismissed } from "./dismissed";
import { type Need, needsOf } from "./needs";
import { useStore } from "./store";

export function useNeeds(): Need[] {
  const operations = useStore((state) => state.operations);
  const { dismissed } = useDismissed();
  return useMemo(() => needsOf(operations.values(), dismissed, Date.now()), [operations, dismissed]);
}

/** The mirrored runs that pass a test, oldest first, in one workspace or (with null) in all. */
export function useRuns(workspace: string | null, wanted: (operation: Operation) => boolean): Operation[] {
  return useStore(
    useShallow(({ operations }) =>
      [...operations.values()]
        .filter(
          (operation) => (!workspace || operation.workspace === workspace) && !hasWon(operation) && wanted(operation),
        )
        .sort((a, b) => a.created_at - b.created_at),
    ),
  );
}

/** The name of a run's workspace, when there are several to tell apart. */
export const useWorkspaceName = (id: string) =>
  useStore(({ workspaces }) => (workspaces.length > 1 ? workspaces.find((each) => each.id === id)?.name : undefined));
