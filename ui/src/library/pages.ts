// The little of the Library that the palette needs, and so is in the start-up bundle.

import { create } from "zustand";
import type { Entry } from "../kit/Menu";
import { go } from "../state";

export type LibraryPage = "library" | "improvements" | "cases" | "skills";

export type Task = "new" | "describe" | "import" | "export" | "duplicate";

/** The dialog that is open in the Library, and the key of what is chosen there. */
export const useLibrary = create<{ task: Task | null; chosen: string | null }>(() => ({ task: null, chosen: null }));

export function begin(task: Task) {
  go({ screen: "factories" });
  useLibrary.setState({ task });
}

const entry = (label: string, act: () => void): Entry => ({ label, icon: "factory", note: "Factories", act });

export const LIBRARY_ENTRIES = [
  entry("Library of factories", () => go({ screen: "factories" })),
  entry("New factory", () => begin("new")),
  entry("Describe a factory", () => begin("describe")),
  entry("Import a factory", () => begin("import")),
  entry("Improvements: replay, promote, roll back", () => go({ screen: "factories", page: "improvements" })),
  entry("Labelled cases", () => go({ screen: "factories", page: "cases" })),
  entry("Skills", () => go({ screen: "factories", page: "skills" })),
];
