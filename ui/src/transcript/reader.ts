// A window onto one run's transcript. However long the run, it holds at most about MOST_BYTES of it.

import type { ApiError, TranscriptPage } from "@contracts";
import { createStore } from "zustand";
import { call, stream, toApiError } from "../host";
import { pacer } from "../state/pacer";
import { isAway } from "../state/retry";
import { append, type Chunk, chunkOf, type Row, rowsOf, span, trim } from "./fold";

/** Kept while a person follows the end. */
export const TAIL_BYTES = 512 * 1024;
/** Kept while they read further up. Beyond it, what is new waits in the file. */
export const MOST_BYTES = 2 * 1024 * 1024;
const DRAW_MS = 100;

export type View = {
  rows: Row[];
  loaded: boolean;
  /** Whether the file has more before, or after, the rows. */
  earlier: boolean;
  later: boolean;
  /** The view keeps to the end. */
  pinned: boolean;
  error: ApiError | null;
};

export function createReader(operation: string) {
  const store = createStore<View>(() => ({
    rows: [],
    loaded: false,
    earlier: false,
    later: false,
    pinned: true,
    error: null,
  }));
  let chunks: Chunk[] = [];
  let unfollow: (() => void) | undefined;
  /** Counts requests, so that only the latest one's reply is used. */
  let asked = 0;

  const draw = () => store.setState({ rows: rowsOf(chunks), loaded: true, earlier: (chunks[0]?.start ?? 0) > 0 });
  const drawing = pacer(draw);

  function hold() {
    unfollow?.();
    store.setState({ later: true });
  }

  function receive(page: TranscriptPage) {
    if (page.entries.length === 0) return;
    chunks = append(chunks, page);
    if (store.getState().pinned) chunks = trim(chunks, TAIL_BYTES, "start");
    else if (span(chunks) > MOST_BYTES) hold();
    drawing.atLeisure(DRAW_MS);
  }

  function follow() {
    unfollow?.();
    store.setState({ later: false, error: null });
    // A lost supervisor is the status bar's to report; `open` is called again when it is back.
    const ended = (error: ApiError | null) => !isAway(error) && store.setState({ error });
    unfollow = stream("transcript.follow", { operation, from: chunks.at(-1)?.end ?? 0 }, receive, ended);
  }

  async function read(before: number | undefined, use: (chunk: Chunk) => void) {
    const mine = ++asked;
    try {
      const page = await call("transcript.read", { operation, before });
      if (mine !== asked) return;
      use(chunkOf(page));
      draw();
    } catch (thrown) {
      if (mine === asked) store.setState({ error: toApiError(thrown) });
    }
  }

  const readLatest = () =>
    read(undefined, (chunk) => {
      chunks = [chunk];
      store.setState({ pinned: true });
      follow();
    });

  return {
    store,
    readLatest,
    /** Starts, or goes on from where it was. Returns the function that stops it. */
    open() {
      if (chunks.length === 0) void readLatest();
      else if (!store.getState().later) follow();
      return () => {
        asked++;
        unfollow?.();
      };
    },
    readEarlier() {
      store.setState({ pinned: false });
      return read(chunks[0]?.start, (chunk) => {
        if (chunk.end !== chunks[0]?.start) return;
        const all = [chunk, ...chunks];
        chunks = trim(all, MOST_BYTES, "end");
        if (chunks !== all) hold();
      });
    },
    readLater() {
      chunks = trim(chunks, MOST_BYTES / 2, "start");
      follow();
    },
    pin(pinned: boolean) {
      if (pinned !== store.getState().pinned) store.setState({ pinned });
    },
  };
}
