// A large review takes a while to list and a while to draw. Asking ahead of the screen lets the two overlap.

import type { ChangedFile } from "@contracts";
import { askAhead, useNavigation } from "../state";
import { readFirst } from "./load";
import { loadPlace } from "./place";

/** They are read until the view is full of lines, but no more than this many. */
const FIRST_FILES = 4;
/** Drawing the list and then each file costs more than a short wait to draw them together. */
const PATIENCE_MS = 150;
const LINES_IN_VIEW = 50;

function opening(files: ChangedFile[]): ChangedFile[] {
  let lines = 0;
  return files.slice(0, FIRST_FILES).filter(({ added, removed }) => {
    const inView = lines < LINES_IN_VIEW;
    lines += added + removed;
    return inView;
  });
}

useNavigation.subscribe(({ route }, before) => {
  if (route === before.route || route.screen !== "review") return;
  const { operation } = route;
  askAhead("diff.list", { operation }, async ({ files }) => {
    const { anchor, since } = loadPlace(operation).getState();
    if (anchor || since || useNavigation.getState().route !== route) return;
    const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    await Promise.race([readFirst(operation, opening(files)), patience]);
  });
});
