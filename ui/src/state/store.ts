import type { ApiError, Authority } from "@contracts";
import { create } from "zustand";
import { stream, type WindowView } from "../host";
import { EMPTY, type Mirror, receive } from "./mirror";
import { pacer } from "./pacer";
import { retryMs } from "./retry";

export type Link = { kind: "connecting" } | { kind: "live" } | { kind: "lost"; error: ApiError; since: number };

export type State = Mirror & { link: Link; view: WindowView; authority: Authority[]; safeGraphics: boolean };

export const useStore = create<State>(() => ({
  ...EMPTY,
  link: { kind: "connecting" },
  view: { kind: "main" },
  authority: [],
  safeGraphics: false,
}));

export const useLive = () => useStore((state) => state.link.kind === "live");

/** Whether this kind of window has the authority at all. The supervisor enforces it; this only hides dead controls. */
export const useAuthority = (needed: Authority) => useStore((state) => state.authority.includes(needed));

const LIVE: Link = { kind: "live" };
const FRAME_MS = 16;
/** Nobody can read a hundred activity lines faster than this, and drawing them is not free. */
const ACTIVITY_MS = 250;

let latest = EMPTY;
let failures = 0;
let retry: ReturnType<typeof setTimeout> | undefined;
let stop: (() => void) | undefined;
const drawing = pacer(() => useStore.setState({ ...latest, link: LIVE }));

/** Follows the supervisor for as long as the window lives. Calling it again retries at once. */
export function connect() {
  clearTimeout(retry);
  stop?.();
  stop = stream(
    "state.follow",
    {},
    (update) => {
      failures = 0;
      const known = latest.workspaces.length;
      latest = receive(latest, update);
      // A workspace that is added again has runs already, and only a snapshot brings them.
      if (update.kind === "changed" && latest.workspaces.length > known) connect();
      if (update.kind === "activity") drawing.atLeisure(ACTIVITY_MS);
      else drawing.within(FRAME_MS);
    },
    (ended) => {
      drawing.cancel();
      const error = ended ?? { code: "unavailable", message: "The supervisor has stopped.", hint: null };
      useStore.setState(({ link }) => ({
        ...latest,
        link: { kind: "lost", error, since: link.kind === "lost" ? link.since : Date.now() },
      }));
      // Trying a failed migration again and again helps nobody.
      if (error.code === "migration_failed") return;
      retry = setTimeout(connect, retryMs(error, failures++));
    },
  );
}
