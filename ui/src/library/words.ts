import type { DraftStatus, FactorySource, VersionOrigin } from "@contracts";
import type { Look } from "../kit";

export const SOURCES: Record<FactorySource, string> = {
  library: "Yours",
  repository: "Repository",
  shipped: "Shipped",
};

export const ORIGINS: Record<VersionOrigin, string> = {
  shipped: "Shipped",
  edited: "Edited",
  imported: "Imported",
  described: "Described",
  promoted: "Promoted",
  rolled_back: "Rolled back",
};

export const DRAFTS: Record<DraftStatus, Look> = {
  writing: { icon: "running", tone: "active", word: "Being written" },
  ready: { icon: "review", tone: "attention", word: "Ready to look over" },
  invalid: { icon: "flag", tone: "fail", word: "Has problems" },
  failed: { icon: "failed", tone: "fail", word: "Failed" },
};
