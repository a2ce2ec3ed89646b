import type { ApiError } from "@contracts";
import { useRef, useState } from "react";
import { forgetHost, switchMachine, toApiError } from "../host";
import { Button, Dialog, ErrorPanel, Icon, onKeys } from "../kit";
import { closeOverlay, HOST } from "../state";
import { useHosts } from "./hosts";
import "./machines.css";

/** Nothing here needs a supervisor, and nothing waits for a host: it is the way out when one is down. */
export function MachinesDialog() {
  const { hosts, reload } = useHosts();
  const [typed, setTyped] = useState("");
  const [trying, setTrying] = useState<string | null>(null);
  const [error, setError] = useState<ApiError | null>(null);
  const turns = useRef(0);
  const choose = async (host: string | null) => {
    const turn = ++turns.current;
    setTrying(host);
    setError(null);
    const failure = await switchMachine(host).then(() => null, toApiError);
    if (turn !== turns.current) return;
    setTrying(null);
    setError(failure);
    if (!failure) closeOverlay();
  };
  const forget = (host: string) => forgetHost(host).then(reload, (thrown) => setError(toApiError(thrown)));
  const fresh = typed.trim();
  const add = !!fresh && fresh !== trying && (() => choose(fresh));
  return (
    <Dialog label="Machines" onClose={closeOverlay}>
      <div className="padded v machines">
        <h2 className="subject">Machines</h2>
        <p className="sm t2">
          Every window shows one machine. Switching closes torn-off windows; runs and terminals go on where they are.
        </p>
        <ul className="card sm">
          {[null, ...hosts].map((host) => (
            <li key={host} className="h">
              <Icon name={host ? "server" : "screen"} tone="t2" />
              <b className="cut grow">{host ?? "This machine"}</b>
              {host === HOST ? (
                <span className="tag">Current</span>
              ) : (
                <>
                  {host && (
                    <Button variant="quiet" aria-label={`Remove ${host}`} onClick={() => forget(host)}>
                      Remove
                    </Button>
                  )}
                  <Button aria-label={`Switch to ${host ?? "this machine"}`} onClick={() => choose(host)}>
                    Switch
                  </Button>
                </>
              )}
            </li>
          ))}
        </ul>
        <div className="h">
          <input
            className="field grow mono"
            aria-label="SSH host"
            placeholder="user@host, or an alias from ~/.ssh/config"
            spellCheck={false}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={onKeys({ enter: add })}
          />
          <Button variant="primary" disabled={!add} onClick={add || undefined}>
            Add and switch
          </Button>
        </div>
        <p className="prose xs t3" role="status">
          {trying
            ? `Connecting to ${trying}…`
            : "It needs Reeve on its PATH, and an SSH login that asks no question. No port is opened."}
        </p>
        <ErrorPanel error={error} />
      </div>
    </Dialog>
  );
}
