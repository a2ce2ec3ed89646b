import { create } from "zustand";
import { perMachine } from "./machine";

const KEPT = 200;
const stored = () => ({ dismissed: localStorage.getItem(perMachine("dismissed"))?.split(" ") ?? [] });

/** Failures and first-launch checklists that a person has put away, in any window. */
export const useDismissed = create(stored);

window.addEventListener("storage", ({ key }) => key === perMachine("dismissed") && useDismissed.setState(stored()));

export function dismiss(key: string) {
  localStorage.setItem(perMachine("dismissed"), [...stored().dismissed, key].slice(-KEPT).join(" "));
  useDismissed.setState(stored());
}
