import type { ApiError, Workspace, WorkspaceDetails } from "@contracts";
import { useCallback, useEffect } from "react";
import { create } from "zustand";
import { call, toApiError } from "../host";
import { useLive } from "../state";

/** Looking runs git several times, so a screen is first drawn from the last look. */
const AFTER_DRAWING_MS = 300;

type Look = { revision: number; data?: WorkspaceDetails; error?: ApiError };

const useLooks = create<Record<string, Look | undefined>>(() => ({}));
const latest = new Map<string, ReturnType<typeof setTimeout>>();

/** Replaces a look that is planned or under way, so the parts of one screen share one. */
function look(workspace: string, revision: number, after: number) {
  clearTimeout(latest.get(workspace));
  const timer = setTimeout(async () => {
    const found = await call("workspace.inspect", { workspace }).then(
      (data): Look => ({ revision, data }),
      (thrown): Look => ({ revision, error: toApiError(thrown) }),
    );
    const same = JSON.stringify(found) === JSON.stringify(useLooks.getState()[workspace]);
    if (latest.get(workspace) === timer && !same) useLooks.setState({ [workspace]: found });
  }, after);
  latest.set(workspace, timer);
}

/** What the workspace looks like on disk. A person may have switched branches meanwhile, so focus looks again. */
export function useDetails(workspace: Workspace | undefined) {
  const { id = "", revision = 0 } = workspace ?? {};
  const live = useLive();
  useEffect(() => {
    if (id && live) look(id, revision, useLooks.getState()[id]?.revision === revision ? AFTER_DRAWING_MS : 0);
  }, [id, revision, live]);
  const reload = useCallback(() => void (id && live && look(id, revision, 0)), [id, revision, live]);
  useOnReturn(reload);
  const last = useLooks((looks) => looks[id]);
  return { data: last?.data, error: last?.error ?? null, reload };
}

/** Calls back when a person comes back to the window. */
export function useOnReturn(act: (() => unknown) | null) {
  useEffect(() => {
    if (!act) return;
    window.addEventListener("focus", act);
    return () => window.removeEventListener("focus", act);
  }, [act]);
}
