import { useEffect, useLayoutEffect, useRef } from "react";
import { chordOf, DOCK_CHORD } from "./chords";

export type Bindings = Record<string, (() => void) | false | null | undefined>;

/** The latest to be enabled comes first, so a confirmation takes Esc from the screen under it. */
const layers: { current: Bindings }[] = [];

/** Holding a key down may move through a list, but must never answer one request after another. */
const REPEATS = /^([jkhl]|arrow\w+)$/;
const TYPING = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]";
const PRESSABLE = "button, a, summary, input";

const PAUSE_MS = 1000;

let typed: { into: Element; at: number } | null = null;

/** A field or terminal can go while a person types in it. The rest of their sentence is no row of shortcuts. */
function noteTyping(event: KeyboardEvent) {
  const { target, key, timeStamp: at } = event;
  const inTerminal = target instanceof Element && !!target.closest(".xterm");
  const finishes = event.ctrlKey || event.metaKey || key === "Escape" || key === "Enter";
  if (finishes && !inTerminal) typed = null;
  else if (target instanceof Element && target.matches(TYPING)) typed = { into: target, at };
  else typed = typed && !typed.into.isConnected && at - typed.at < PAUSE_MS ? { ...typed, at } : null;
}

function press(event: KeyboardEvent) {
  const chord = chordOf(event);
  if (!chord || event.defaultPrevented || event.isComposing || !(event.target instanceof Element)) return;
  const target = event.target;
  if (document.querySelector("dialog[open]") || (typed && !typed.into.isConnected)) return;
  if (target.closest(".xterm") && chord !== DOCK_CHORD) return;
  if (!chord.startsWith("mod+") && target.matches(TYPING)) {
    if (chord === "escape" && target instanceof HTMLElement) target.blur();
    return;
  }
  if ((chord === "enter" || chord === "space") && target.matches(PRESSABLE)) return;
  const act = layers.find((layer) => layer.current[chord])?.current[chord];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || REPEATS.test(chord)) act();
}

/** Binds chords while the component is mounted. Bare keys never act while typing, and none act behind a dialog. */
export function useKeys(bindings: Bindings, enabled = true) {
  const layer = useRef(bindings);
  useLayoutEffect(() => {
    layer.current = bindings;
  });
  useEffect(() => {
    if (!enabled) return;
    // Adding them again changes nothing. A terminal stops its keys from bubbling, so typing is noted on the way down.
    window.addEventListener("keydown", noteTyping, true);
    window.addEventListener("keydown", press);
    layers.unshift(layer);
    return () => void layers.splice(layers.indexOf(layer), 1);
  }, [enabled]);
}

/** An `onKeyDown` for chords that belong to one field, such as its "mod+enter". */
export function onKeys(bindings: Bindings) {
  return (event: React.KeyboardEvent) => {
    const act = !event.nativeEvent.isComposing && !event.defaultPrevented && bindings[chordOf(event) ?? ""];
    if (!act) return;
    event.preventDefault();
    act();
  };
}
