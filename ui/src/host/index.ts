// The only module that talks to Tauri. Everything here rejects with an ApiError.

export { copyText, readText } from "./clipboard";
export { toApiError } from "./invoke";
export {
  callOffRestart,
  forgetHost,
  listHosts,
  type Outdated,
  outdated,
  type Restarted,
  restart,
  switchMachine,
} from "./machines";
export { call, stream } from "./supervisor";
export type { Appearance, WindowInfo, WindowView } from "./window";
export {
  closeWindow,
  onAppearance,
  onNavigate,
  openInEditor,
  openLink,
  openWindow,
  pickFolder,
  quit,
  saveDiagnostics,
  setScale,
  setTitle,
  windowInfo,
} from "./window";
