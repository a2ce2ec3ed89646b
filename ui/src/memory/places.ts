// The little of Memory that other screens and the palette need, and so is in the start-up bundle.

import type { MemoryScope } from "@contracts";
import { create } from "zustand";
import type { Entry } from "../kit/Menu";
import { go, useWorkspace } from "../state";

export type MemoryTab = "pages" | "graph" | "upkeep" | "drafts" | "sources" | "history";

/** A workspace's id, or null for the global scope. */
export type Home = string | null;

/** Kept while a page is open, so that going back finds the same list. */
export const useBrowsing = create(() => ({ scope: "workspace" as MemoryScope, query: "" }));

export function useHome(): Home {
  const workspace = useWorkspace()?.id ?? null;
  return useBrowsing(({ scope }) => (scope === "global" ? null : workspace));
}

/** Where something is that was found from `home`. */
export const homeOf = (home: Home, scope: MemoryScope | null) => (scope === "global" ? null : home);

export const showTab = (page: MemoryTab) => go(page === "pages" ? { screen: "memory" } : { screen: "memory", page });

/** With no name, a new one. */
export const showPage = (home: Home, name: string | null) => go({ screen: "page", home, name });

const entry = (label: string, page: MemoryTab): Entry => ({
  label,
  icon: "memory",
  note: "Memory",
  act: () => showTab(page),
});

export const MEMORY_ENTRIES = [
  entry("Search memory", "pages"),
  entry("Link graph of memory", "graph"),
  entry("Stale pages and lint", "upkeep"),
  entry("Memory drafts and conflicts", "drafts"),
  entry("Memory sources and indexing", "sources"),
  entry("Memory history, rollback and checkpoints", "history"),
];
