// Where a person is in a review and what they have typed but not sent. It outlasts the screen and the window.
// Marks, comments and looks are the supervisor's; nothing here bears on a decision.

import type { Comment, Look } from "@contracts";
import { create, type StoreApi, type UseBoundStore } from "zustand";
import { perMachine } from "../state/machine";
import type { Mode, Spot, Stretch } from "./rows";

export type Place = {
  /** The top of the view is `offset` pixels below the top of this spot's row. */
  anchor: { spot: Spot; offset: number } | null;
  cursor: Spot | null;
  /** Counts the times that the view was sent somewhere, as opposed to scrolled. */
  jumps: number;
  mode: Mode;
  since: boolean;
  /** The look before the supervisor's latest one. */
  earlierLook: Look | null;
  /** By `foldKey`, so that a choice lapses when the file changes. Without one, viewed files are folded. */
  folds: Record<string, boolean>;
  revealed: [path: string, stretches: Stretch[]][];
  /** Comments whose editor is open. */
  drafts: Comment[];
  /** The draft that has just been opened, and is yet to be given the keyboard. */
  opening: string | null;
  /** The text of each open editor, by a comment's id, `note` or `message`. */
  typed: Record<string, string | undefined>;
  /** The check whose output is open. */
  output: string | null;
};

export type PlaceStore = UseBoundStore<StoreApi<Place>>;

const STORAGE = perMachine("review.places");
const MODE = "review.mode";
const PLACES_KEPT = 30;
const SAVE_MS = 300;

function stored(): [string, Place][] {
  try {
    return [...new Map<string, Place>(JSON.parse(localStorage.getItem(STORAGE) ?? "[]"))];
  } catch {
    return [];
  }
}

export function loadPlace(operation: string): PlaceStore {
  return create<Place>(() => ({
    anchor: null,
    cursor: null,
    jumps: 0,
    since: false,
    earlierLook: null,
    folds: {},
    revealed: [],
    drafts: [],
    opening: null,
    typed: {},
    output: null,
    ...new Map(stored()).get(operation),
    mode: localStorage.getItem(MODE) === "split" ? "split" : "unified",
  }));
}

/** Saves the place as it changes, and a last time when the returned function is called. */
export function keepPlace(operation: string, place: PlaceStore): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const save = () => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    const others = stored().filter(([other]) => other !== operation);
    localStorage.setItem(STORAGE, JSON.stringify([...others, [operation, place.getState()]].slice(-PLACES_KEPT)));
    localStorage.setItem(MODE, place.getState().mode);
  };
  const unsubscribe = place.subscribe(() => {
    timer ??= setTimeout(save, SAVE_MS);
  });
  addEventListener("pagehide", save);
  return () => {
    unsubscribe();
    removeEventListener("pagehide", save);
    save();
  };
}

/** Room above a line that was jumped to, for the file's header and a little context. */
const LEAD = 120;

export function jump(place: PlaceStore, spot: Spot, offset = spot.at ? -LEAD : 0) {
  place.setState(({ jumps }) => ({ anchor: { spot, offset }, cursor: spot, jumps: jumps + 1 }));
}

export function reveal(place: PlaceStore, path: string, stretch: Stretch) {
  const revealed = new Map(place.getState().revealed);
  place.setState({ revealed: [...revealed.set(path, [...(revealed.get(path) ?? []), stretch])] });
}

/** Undefined closes the editor. */
export function setTyped(place: PlaceStore, editor: string, text: string | undefined) {
  place.setState(({ typed }) => ({ typed: { ...typed, [editor]: text } }));
}

export function openDraft(place: PlaceStore, comment: Comment) {
  place.setState(({ drafts }) => ({ drafts: [...drafts.filter(({ id }) => id !== comment.id), comment] }));
  setTyped(place, comment.id, comment.text);
  place.setState({ opening: comment.id });
}

export function closeDraft(place: PlaceStore, comment: string) {
  place.setState(({ drafts }) => ({ drafts: drafts.filter(({ id }) => id !== comment) }));
  setTyped(place, comment, undefined);
}
