import { lazy, Suspense, useEffect } from "react";
import { ArtifactDialog } from "../handoff/Artifact";
import { newRun } from "../home/Composer";
import { onNavigate, quit } from "../host";
import { DOCK_CHORD, ErrorBoundary, useKeys } from "../kit";
import { LinkDialog } from "../kit/links";
import { MachinesDialog } from "../machines/MachinesDialog";
import { back, go, report, showOverlay, useOverlay, useStore } from "../state";
import { AddWorkspaceDialog } from "../workspace/AddWorkspace";
import { DESTINATIONS } from "./destinations";
import { Banners, Outage, useOutdated } from "./Outage";
import { Palette, Switcher } from "./Palette";
import { Rail } from "./Rail";
import { RestartOffer } from "./RestartOffer";
import { Screen } from "./Screen";
import { Shortcuts } from "./Shortcuts";
import { StatusBar } from "./StatusBar";
import "./app.css";

const terminals = () => import("../terminal");
const Dock = lazy(async () => ({ default: (await terminals()).Dock }));
const TerminalWindow = lazy(async () => ({ default: (await terminals()).TerminalWindow }));

// The palette is not loaded lazily: what is typed just after its key must reach it, and not the queue behind it.
const OVERLAYS = {
  palette: Palette,
  switcher: Switcher,
  shortcuts: Shortcuts,
  add: AddWorkspaceDialog,
  machines: MachinesDialog,
};

export function App() {
  const view = useStore((state) => state.view);
  return (
    <>
      {/* Outside the boundary, since an earlier supervisor's state may break all that is inside. */}
      {view.kind === "main" && <RestartOffer />}
      <ErrorBoundary name="Reeve">
        {view.kind === "terminal" ? (
          <Suspense>
            <TerminalWindow terminal={view.terminal} />
          </Suspense>
        ) : (
          <Frame main={view.kind === "main"} />
        )}
        <Overlay />
        <ArtifactDialog />
        <LinkDialog />
        <Banners />
      </ErrorBoundary>
    </>
  );
}

function Overlay() {
  const Open = useOverlay(({ overlay }) => overlay && OVERLAYS[overlay]);
  return Open && <Open />;
}

function Frame({ main }: { main: boolean }) {
  const outdated = useOutdated();
  const known = useStore(
    ({ settings, link }) =>
      !!settings && !outdated && !(link.kind === "lost" && link.error.code === "migration_failed"),
  );
  const docked = useStore(({ workspaces }) => workspaces.length > 0) && main;
  useKeys({ "?": () => showOverlay("shortcuts"), escape: back, "mod+q": () => quit().catch(report) });
  useKeys(
    {
      ...Object.fromEntries(DESTINATIONS.map(({ chord, screen }) => [chord, () => go({ screen })])),
      "mod+k": () => showOverlay("palette"),
      "mod+o": () => showOverlay("switcher"),
      "mod+n": newRun,
      "mod+j": toggleDock,
      [DOCK_CHORD]: toggleDock,
    },
    main,
  );
  useEffect(() => {
    if (!main) return;
    return onNavigate((view) =>
      go("operation" in view ? { screen: view.kind, operation: view.operation } : { screen: "home" }),
    );
  }, [main]);
  return (
    <div className="app">
      {main && <Rail />}
      {known ? <Screen /> : <Outage />}
      {known && docked && (
        <div className="dock-area">
          <ErrorBoundary name="The terminal dock">
            <Suspense>
              <Dock />
            </Suspense>
          </ErrorBoundary>
        </div>
      )}
      <StatusBar />
    </div>
  );
}

function toggleDock() {
  terminals().then((module) => module.toggleDock(), report);
}
