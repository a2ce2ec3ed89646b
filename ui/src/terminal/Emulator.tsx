import { useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { Button, ErrorPanel, Icon } from "../kit";
import { HOST } from "../state";
import { useRequest } from "./actions";
import { Search } from "./Search";
import { openSession, type Session, type Standing } from "./session";
import { fontReady } from "./theme";
import "@xterm/xterm/css/xterm.css";

/** Reading output aloud slows the emulator down, so it is off until asked for. */
const useSpoken = create(persist(() => ({ spoken: false }), { name: "terminal.spoken" }));

/** `onClose` is offered once the program has ended. */
export type EmulatorProps = { terminal: string; onClose?: () => void };

export function Emulator({ terminal, onClose }: EmulatorProps) {
  const box = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const [session, setSession] = useState<Session>();
  const [standing, setStanding] = useState<Standing>({ kind: "live" });
  const [searching, setSearching] = useState(false);
  useEffect(() => {
    const opening = fontReady().then(() => {
      if (!box.current) return;
      const opened = openSession(terminal, box.current, {
        onStanding: setStanding,
        onSearch: () => setSearching(true),
      });
      setSession(opened);
      return opened;
    });
    return () => void opening.then((opened) => opened?.dispose());
  }, [terminal]);

  const request = useRequest((request) => request.terminal === terminal && request.to);
  useEffect(() => {
    if (!session || !request) return;
    useRequest.setState({ terminal: null });
    if (request === "search") setSearching(true);
    (request === "search" ? field.current : session.emulator)?.focus();
  }, [session, request]);

  const { spoken } = useSpoken();
  useEffect(() => {
    if (session) session.emulator.options.screenReaderMode = spoken;
  }, [session, spoken]);

  const closeSearch = () => {
    setSearching(false);
    session?.emulator.focus();
  };
  return (
    <>
      <Button className="terminal-spoken" aria-pressed={spoken} onClick={() => useSpoken.setState({ spoken: !spoken })}>
        Screen reader mode
      </Button>
      {searching && session && <Search ref={field} session={session} onClose={closeSearch} />}
      <div className="terminal-box" ref={box} />
      <Notice standing={standing} onClose={onClose} />
    </>
  );
}

function Notice({ standing, onClose }: { standing: Standing; onClose?: () => void }) {
  if (standing.kind === "live") return null;
  if (standing.kind === "failed") return <ErrorPanel error={standing.error} safe="Reeve keeps trying." />;
  const exited = standing.kind === "exited";
  return (
    <div className="terminal-notice h tight" role="status">
      {exited && standing.code !== 0 ? (
        <Icon name="failed" tone="fail" />
      ) : (
        <Icon name={exited ? "passed" : "unknown"} tone="t3" />
      )}
      <span className="cut">
        {exited && `Exited with code ${standing.code}`}
        {standing.kind === "closed" && "This terminal has ended. It was closed, or the supervisor stopped."}
        {standing.kind === "lost" &&
          `${HOST ? `The link to ${HOST} is down` : "The supervisor is away"}. Reconnecting…`}
      </span>
      {onClose && standing.kind !== "lost" && (
        <Button variant="quiet" className="end" onClick={onClose}>
          Close
        </Button>
      )}
    </div>
  );
}
