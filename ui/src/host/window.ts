import type { Authority, OperationId, Settings, TerminalId } from "@contracts";
import { Channel } from "@tauri-apps/api/core";
import { shell } from "./invoke";

export type WindowView =
  | { kind: "main" }
  | { kind: "run"; operation: OperationId }
  | { kind: "review"; operation: OperationId }
  | { kind: "terminal"; terminal: TerminalId };

export type Appearance = Pick<Settings, "theme" | "scale" | "reduced_motion">;

export interface WindowInfo {
  view: WindowView;
  /** Null for this machine. */
  host: string | null;
  authority: Authority[];
  /** The GPU is not in use, so WebGL would draw nothing. */
  safeGraphics: boolean;
  /** As last known, even when no supervisor answers. */
  appearance: Appearance;
}

export function windowInfo(): Promise<WindowInfo> {
  return shell("window_info");
}

/** A run, review or terminal that already has a window is raised; `main` always opens another command center. */
export function openWindow(view: WindowView): Promise<void> {
  return shell("open_window", { view });
}

export function closeWindow(): Promise<void> {
  return shell("close_window");
}

/** Closes every window, to be restored at the next launch. Runs go on. */
export function quit(): Promise<void> {
  return shell("quit");
}

/** Null if the person chose nothing. */
export function pickFolder(): Promise<string | null> {
  return shell("pick_folder");
}

/** Asks where, on this machine, and gives that path. Null if the person chose nothing. */
export function saveDiagnostics(text: string): Promise<string | null> {
  return shell("save_diagnostics", { text });
}

/** Opens an http or https address in the browser. The caller shows the address first. */
export function openLink(url: string): Promise<void> {
  return shell("open_link", { url });
}

/** Opens the run's worktree, or a path inside it, in the user's editor. */
export function openInEditor(operation: OperationId, path?: string): Promise<void> {
  return shell("open_in_editor", { operation, path });
}

export function setScale(percent: number): Promise<void> {
  return shell("set_scale", { percent });
}

/** The shell adds the host, if there is one. */
export function setTitle(text: string): Promise<void> {
  document.title = text;
  return shell("set_title", { text });
}

type Notice = { kind: "navigate"; view: WindowView } | { kind: "appearance"; appearance: Appearance };

const listeners = new Set<(notice: Notice) => void>();
let listening = false;

function onNotice(listener: (notice: Notice) => void): () => void {
  listeners.add(listener);
  if (!listening) {
    listening = true;
    const channel = new Channel<Notice>((notice) => {
      for (const each of listeners) each(notice);
    });
    void shell("listen", { channel });
  }
  return () => listeners.delete(listener);
}

/** The tray or a notification asks this command center to show a run, a review, or its front page (`main`). */
export function onNavigate(listener: (view: WindowView) => void): () => void {
  return onNotice((notice) => notice.kind === "navigate" && listener(notice.view));
}

/** Reports each change of theme, scale or motion, also to a window that may not read the settings. */
export function onAppearance(listener: (appearance: Appearance) => void): () => void {
  return onNotice((notice) => notice.kind === "appearance" && listener(notice.appearance));
}
