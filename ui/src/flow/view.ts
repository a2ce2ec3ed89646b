import { create } from "zustand";
import { go } from "../state";

/** What is picked in the step view: a visit by its place, a step that has none, or the report. Null follows the run. */
export type Pick = { visit: number } | { step: string } | "report" | null;

type View = {
  operation: string;
  steps: boolean;
  pick: Pick;
  asking: "hand" | "retry" | "receipt" | "propose" | "label" | null;
};

const USUAL = { steps: false, pick: null, asking: null };

/** How the run that was last looked at is shown. It is kept here, so that the palette and a way back can reach it. */
const useView = create<View>(() => ({ operation: "", ...USUAL }));

export function useRunView(operation: string): Omit<View, "operation"> {
  const view = useView();
  return view.operation === operation ? view : USUAL;
}

export function showInRun(operation: string, change: Partial<Omit<View, "operation">>) {
  useView.setState((view) => ({ ...(view.operation === operation ? view : USUAL), operation, ...change }));
}

export function openInRun(operation: string, change: Partial<Omit<View, "operation">>) {
  showInRun(operation, change);
  go({ screen: "run", operation });
}

export const dropQuestion = (operation: string) =>
  useView.setState((view) => (view.operation === operation ? { asking: null } : view));
