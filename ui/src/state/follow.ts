import type { ApiError, Streams } from "@contracts";
import { useEffect, useState } from "react";
import { stream } from "../host";
import { useLive } from "./store";

/** The latest item of a stream, which is opened again after a reconnection. Null params follow nothing. */
export function useFollow<N extends keyof Streams>(name: N, params: Streams[N]["params"] | null) {
  const live = useLive();
  const question = JSON.stringify(params);
  const [last, setLast] = useState<{ question: string; item?: Streams[N]["item"]; error?: ApiError }>();
  useEffect(() => {
    if (question === "null" || !live) return;
    return stream(
      name,
      JSON.parse(question),
      (item) => setLast({ question, item }),
      (error) => error && setLast({ question, error }),
    );
  }, [name, question, live]);
  const current = last?.question === question ? last : undefined;
  return { item: current?.item, error: current?.error ?? null };
}
