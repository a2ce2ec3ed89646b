import type { ApiError, Commands, Operation } from "@contracts";
import { useCallback, useEffect, useRef, useState } from "react";
import { call, toApiError } from "../host";
import { useLive, useStore } from "./store";

export type Query<T> = {
  data: T | undefined;
  /** The last reply to any params: what a search shows while the next is on its way. */
  latest: T | undefined;
  error: ApiError | null;
  loading: boolean;
  reload: () => void;
};

/** After this long an answer is too old to be taken for a fresh one. */
const AHEAD_MS = 1000;
let ahead: { question: string; reply: Promise<unknown> } | undefined;

/** Asks what a screen that is about to be drawn will ask. Its `useQuery` takes this reply, once it is prepared for. */
export function askAhead<N extends keyof Commands>(
  name: N,
  params: Commands[N]["params"],
  prepare: (reply: Commands[N]["reply"]) => Promise<unknown>,
) {
  const reply = call(name, params).then((data) => prepare(data).then(() => data));
  // A failure is the screen's to show.
  reply.catch(() => {});
  ahead = { question: `${name} ${JSON.stringify(params)}`, reply };
  setTimeout(() => {
    if (ahead?.reply === reply) ahead = undefined;
  }, AHEAD_MS);
}

function ask<N extends keyof Commands>(name: N, question: string): Promise<Commands[N]["reply"]> {
  if (ahead?.question !== `${name} ${question}`) return call(name, JSON.parse(question));
  const { reply } = ahead;
  ahead = undefined;
  return reply as Promise<Commands[N]["reply"]>;
}

/**
 * Asks when the params or `version` change, and after a reconnection; null params ask nothing.
 * The last reply stays while only `version` differs, so that a refresh does not blank the screen.
 */
export function useQuery<N extends keyof Commands>(
  name: N,
  params: Commands[N]["params"] | null,
  version?: string | number,
): Query<Commands[N]["reply"]> {
  const live = useLive();
  const question = JSON.stringify(params);
  const [reloads, setReloads] = useState(0);
  const turn = `${question} ${version} ${reloads}`;
  const [last, setLast] = useState<{ question: string; turn: string; data?: Commands[N]["reply"]; error?: ApiError }>();
  useEffect(() => {
    if (question === "null" || !live) return;
    let wanted = true;
    ask(name, question).then(
      (data) => wanted && setLast({ question, turn, data }),
      (error) => wanted && setLast({ question, turn, error: toApiError(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [name, question, turn, live]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  const current = last?.question === question ? last : undefined;
  return {
    data: current?.data,
    latest: params === null ? undefined : last?.data,
    error: current?.error ?? null,
    loading: params !== null && last?.turn !== turn,
    reload,
  };
}

export type Action = {
  /** Resolves to whether it worked. A second press while the first is under way does nothing. */
  run: (work: () => Promise<unknown>) => Promise<boolean>;
  busy: boolean;
  error: ApiError | null;
  clear: () => void;
};

export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError | null>(null);
  const running = useRef(false);
  const run = useCallback(async (work: () => Promise<unknown>) => {
    if (running.current) return false;
    running.current = true;
    setBusy(true);
    setError(null);
    try {
      await work();
      return true;
    } catch (thrown) {
      setError(toApiError(thrown));
      return false;
    } finally {
      running.current = false;
      setBusy(false);
    }
  }, []);
  const clear = useCallback(() => setError(null), []);
  return { run, busy, error, clear };
}

/** The live record, or for a run too old to be mirrored, the stored one. */
export function useOperation(id: string): { operation: Operation | undefined; error: ApiError | null } {
  const mirrored = useStore((state) => state.operations.get(id));
  const { data, error } = useQuery("operation.get", mirrored ? null : { operation: id });
  return { operation: mirrored ?? data, error };
}
