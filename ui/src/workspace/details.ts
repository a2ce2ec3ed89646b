import type { Workspace } from "@contracts";
import { useEffect } from "react";
import { useQuery } from "../state";

/** What the workspace looks like on disk. A person may have switched branches meanwhile, so focus looks again. */
export function useDetails(workspace: Workspace | undefined) {
  const query = useQuery("workspace.inspect", workspace ? { workspace: workspace.id } : null, workspace?.revision);
  useOnReturn(query.reload);
  return query;
}

/** Calls back when a person comes back to the window. */
export function useOnReturn(act: (() => unknown) | null) {
  useEffect(() => {
    if (!act) return;
    window.addEventListener("focus", act);
    return () => window.removeEventListener("focus", act);
  }, [act]);
}
