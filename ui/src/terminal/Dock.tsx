import type { Terminal } from "@contracts";
import { Fragment, useEffect, useRef, useState } from "react";
import { Button, DOCK_CHORD, Hint, Icon, onKeys, shortId, Visible } from "../kit";
import { useStore } from "../state";
import {
  closeTerminal,
  currentTabs,
  openShell,
  openShellHere,
  showTerminal,
  tearOff,
  toggleDock,
  useDock,
} from "./actions";
import { Divider } from "./Divider";
import { arrange, type Direction, dividerAt, holds, MOST_PANES, moveDivider, type Tab } from "./layout";
import { ShellPicker } from "./ShellPicker";
import { TerminalPane, TerminalTools } from "./TerminalPane";

const LEAST_HEIGHT = 100;
/** Of the window. The style sheet applies the same limit when the window shrinks. */
const MOST_HEIGHT = 0.7;

export function Dock() {
  const terminals = useStore(({ terminals }) => terminals);
  const state = useDock();
  const [picking, setPicking] = useState(false);
  const dock = useRef<HTMLElement>(null);
  const byId = new Map(terminals.map((terminal) => [terminal.id, terminal]));
  const tabs = arrange(state.tabs, [...byId.keys()]);
  const tab = state.open ? (tabs.find((each) => holds(each, state.active)) ?? tabs[0]) : undefined;
  const active = tab && byId.get((holds(tab, state.active) ? state.active : tab.panes[0]?.terminal) ?? "");
  const resize = (top: number) => {
    const wanted = (dock.current?.getBoundingClientRect().bottom ?? 0) - top;
    useDock.setState({ height: Math.max(LEAST_HEIGHT, Math.min(innerHeight * MOST_HEIGHT, wanted)) });
  };
  return (
    <section ref={dock} className="dock" aria-label="Terminals" style={{ height: tab && state.height }}>
      {tab && (
        <Divider
          label="Dock height"
          stacked
          value={Math.min(100, (100 * state.height) / innerHeight)}
          onMove={resize}
        />
      )}
      <div className="dock-bar h">
        {tabs.length > 0 && <Tabs tabs={tabs} shown={tab} byId={byId} />}
        <Button variant="quiet" icon="plus" label="New terminal" needs="terminal" onClick={openShellHere}>
          {tabs.length === 0 && "New terminal"}
        </Button>
        <Button
          variant="quiet"
          icon="folder"
          label="New terminal in…"
          needs="terminal"
          onClick={() => setPicking(true)}
        />
        <span className="end h">
          {tab && active && <PaneTools terminal={active} full={tab.panes.length >= MOST_PANES} />}
          <Button
            variant="quiet"
            label={tab ? "Hide the dock" : "Show the dock"}
            aria-expanded={!!tab}
            onClick={toggleDock}
          >
            <Hint chord={DOCK_CHORD} />
            <Icon name={tab ? "down" : "up"} small />
          </Button>
        </span>
      </div>
      {tab && <Panes tab={tab} active={active?.id} />}
      {picking && <ShellPicker onClose={() => setPicking(false)} />}
    </section>
  );
}

function Tabs({ tabs, shown, byId }: { tabs: Tab[]; shown: Tab | undefined; byId: Map<string, Terminal> }) {
  const list = useRef<HTMLDivElement>(null);
  const selected = shown ? tabs.indexOf(shown) : -1;
  useEffect(
    () => void list.current?.children[selected]?.scrollIntoView({ block: "nearest", inline: "nearest" }),
    [selected],
  );
  /** The keyboard stays on the tabs, from where the other controls can be reached. */
  const browse = (index: number) => () => {
    const at = (index + tabs.length) % tabs.length;
    useDock.setState({ open: true, active: tabs[at]?.panes[0]?.terminal ?? null });
    list.current?.querySelectorAll("button")[at]?.focus();
  };
  return (
    <div ref={list} className="dock-tabs" role="tablist" aria-label="Terminals">
      {tabs.map(({ panes }, at) => {
        const terminal = byId.get(panes[0]?.terminal ?? "");
        return (
          terminal && (
            <button
              key={terminal.id}
              type="button"
              role="tab"
              className="h tight"
              aria-selected={at === selected}
              tabIndex={at === Math.max(0, selected) ? 0 : -1}
              onClick={() => showTerminal(terminal.id)}
              onKeyDown={onKeys({ arrowleft: browse(at - 1), arrowright: browse(at + 1) })}
            >
              <TabName terminal={terminal} />
              {panes.length > 1 && <span className="tag">{panes.length} panes</span>}
            </button>
          )
        );
      })}
    </div>
  );
}

function TabName({ terminal: { kind, title, url, operation, workspace, exit_code } }: { terminal: Terminal }) {
  const checkout = useStore(({ workspaces }) => workspaces.find(({ id }) => id === workspace)?.name);
  const where = url?.match(/:\d+/)?.[0] ?? (operation ? shortId(operation) : checkout);
  return (
    <>
      {exit_code === null ? (
        <Icon name={kind === "shell" ? "terminal" : "running"} tone={kind === "shell" ? undefined : "active"} />
      ) : (
        <Icon
          name={exit_code ? "failed" : "passed"}
          tone={exit_code ? "fail" : "t3"}
          label={`Exited with code ${exit_code}`}
        />
      )}
      <span className="cut">
        <Visible text={{ shell: "Shell", preview: "Preview", agent: title }[kind]} />
      </span>{" "}
      <code className="xs t3 cut">{where}</code>
    </>
  );
}

function PaneTools({ terminal, full }: { terminal: Terminal; full: boolean }) {
  const { id, kind, workspace, operation, exit_code } = terminal;
  const split = (direction: Direction) => (
    <Button
      variant="quiet"
      label={`Split ${direction}`}
      needs="terminal"
      disabled={full}
      onClick={() => openShell(workspace, operation, { to: id, direction })}
    >
      <svg className="i" viewBox="0 0 16 16" aria-hidden="true">
        <rect x="1.8" y="2.8" width="12.4" height="10.4" rx="2" />
        <path d={direction === "right" ? "M8 3v10" : "M2 8h12"} />
      </svg>
    </Button>
  );
  return (
    <>
      <TerminalTools terminal={terminal} />
      {split("right")}
      {split("down")}
      <Button
        variant="quiet"
        icon="window"
        label="Open the terminal in a new window"
        needs="terminal"
        onClick={() => tearOff(id)}
      />
      {/* An agent is stopped from its run, which says what is kept. */}
      {(kind !== "agent" || exit_code !== null) && (
        <Button
          variant="quiet"
          icon="close"
          label="End and close the terminal"
          needs="terminal"
          onClick={() => closeTerminal(id)}
        />
      )}
      <span className="sep" />
    </>
  );
}

function Panes({ tab, active }: { tab: Tab; active: string | undefined }) {
  const area = useRef<HTMLDivElement>(null);
  const move = (index: number) => (position: number) => {
    const box = area.current?.getBoundingClientRect();
    if (!box) return;
    const moved = moveDivider(
      tab,
      index,
      tab.stacked ? (position - box.y) / box.height : (position - box.x) / box.width,
    );
    useDock.setState({ tabs: currentTabs().map((each) => (holds(each, active ?? null) ? moved : each)) });
  };
  return (
    <div ref={area} className="dock-panes" role="tabpanel" aria-label="Terminal" data-stacked={tab.stacked}>
      {tab.panes.map(({ terminal }, at) => (
        <Fragment key={terminal}>
          {at > 0 && (
            <Divider label="Pane size" stacked={tab.stacked} value={100 * dividerAt(tab, at)} onMove={move(at)} />
          )}
          <div
            className={tab.panes.length > 1 && terminal === active ? "dock-pane on" : "dock-pane"}
            style={{ flexGrow: dividerAt(tab, at + 1) - dividerAt(tab, at) }}
            onFocusCapture={() => useDock.setState({ active: terminal })}
          >
            <TerminalPane terminal={terminal} onClose={() => closeTerminal(terminal)} />
          </div>
        </Fragment>
      ))}
    </div>
  );
}
