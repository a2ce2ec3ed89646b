import type { Terminal } from "@contracts";
import { lazy, Suspense, useEffect } from "react";
import { closeWindow, setTitle } from "../host";
import { Button, confirmLink, ErrorBoundary, Icon, visible } from "../kit";
import { HOST, report, useQuery } from "../state";
import { useRequest } from "./actions";
import type { EmulatorProps } from "./Emulator";
import { CHORDS } from "./keys";
import "./terminal.css";

const Emulator = lazy(async () => ({ default: (await import("./Emulator")).Emulator }));

/** A terminal, filling its parent. It is attached only while this is mounted. */
export function TerminalPane(props: EmulatorProps) {
  return (
    <div className="terminal-pane" data-terminal={props.terminal}>
      <ErrorBoundary name="The terminal">
        <Suspense>
          <Emulator key={props.terminal} {...props} />
        </Suspense>
      </ErrorBoundary>
    </div>
  );
}

/** What any terminal offers, in the dock and in its own window. */
export function TerminalTools({ terminal: { id, url } }: { terminal: Terminal }) {
  return (
    <>
      {url && (
        <button type="button" className="link mono xs cut" onClick={() => confirmLink(url)}>
          {url}
        </button>
      )}
      <Button
        variant="quiet"
        icon="search"
        label="Search"
        hint={CHORDS.search}
        onClick={() => useRequest.setState({ terminal: id, to: "search" })}
      />
    </>
  );
}

export function TerminalWindow({ terminal }: { terminal: string }) {
  const record = useQuery("terminal.list", {}).data?.find(({ id }) => id === terminal);
  const title = visible(record?.title ?? "Terminal");
  useEffect(() => void setTitle(`${title} · Reeve`).catch(report), [title]);
  useEffect(() => useRequest.setState({ terminal, to: "focus" }), [terminal]);
  return (
    <main className="terminal-window">
      <header className="dock-bar h">
        <h1 className="cut">{title}</h1>
        {HOST && (
          <span className="tag">
            <Icon name="server" small />
            {HOST}
          </span>
        )}
        <span className="end h tight">{record && <TerminalTools terminal={record} />}</span>
      </header>
      <TerminalPane terminal={terminal} onClose={() => closeWindow().catch(report)} />
    </main>
  );
}
