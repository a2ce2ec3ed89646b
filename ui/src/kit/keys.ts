import { useEffect, useLayoutEffect, useRef } from "react";
import { chordOf, DOCK_CHORD } from "./chords";

export type Bindings = Record<string, (() => void) | false | null | undefined>;

/** The latest to be enabled comes first, so a confirmation takes Esc from the screen under it. */
const layers: { current: Bindings }[] = [];

/** Holding a key down may move through a list, but must never answer one request after another. */
const REPEATS = /^([jkhl]|arrow\w+)$/;
const TYPING = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]";
const PRESSABLE = "button, a, summary, input";

function press(event: KeyboardEvent) {
  const chord = chordOf(event);
  if (!chord || event.defaultPrevented || event.isComposing || !(event.target instanceof Element)) return;
  const target = event.target;
  if (document.querySelector("dialog[open]")) return;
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
    window.addEventListener("keydown", press); // Adding it again changes nothing.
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
