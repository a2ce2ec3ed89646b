import type { Gateway as State } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Copyable, ErrorPanel, Field, onKeys } from "../kit";
import { webAddress } from "../kit/text";
import { Elsewhere } from "../machines/Elsewhere";
import { MACHINE, useAction, useInstallation } from "../state";
import { Tokens } from "./Tokens";

export function Gateway() {
  const { data: gateway, error, reload } = useInstallation("gateway.get");
  return (
    <>
      <section className="v" aria-label="Gateway">
        <div className="h">
          <h2 className="subject">Gateway</h2>
          {gateway && <Standing gateway={gateway} />}
        </div>
        <p className="sm t2">
          An HTTP API for scripts and bots: Reeve’s commands, its events, and OpenAI’s chat completions with a profile
          as the model. Only programs on {MACHINE} can reach it, and each request needs a token.
        </p>
        <ErrorPanel error={error}>
          <Button onClick={reload}>Try again</Button>
        </ErrorPanel>
        {gateway && <Switch gateway={gateway} />}
      </section>
      {gateway && <Tokens tokens={gateway.tokens} />}
    </>
  );
}

function Standing({ gateway: { enabled, url } }: { gateway: State }) {
  if (url) return <span className="tag pass">Listening</span>;
  return enabled ? <span className="tag fail">Not listening</span> : <span className="tag">Off</span>;
}

function Switch({ gateway: { enabled, port, url, problem } }: { gateway: State }) {
  const [typed, setTyped] = useState<string | null>(null);
  const { run, busy, error } = useAction();
  const text = (typed ?? String(port)).trim();
  const valid = /^\d{1,5}$/.test(text) && Number(text) <= 65535;
  const moved = Number(text) !== port;
  const set = (enabled: boolean) =>
    run(() => call("gateway.set", { enabled, port: enabled ? Number(text) : null }).then(() => setTyped(null)));
  const offered = !url || moved;
  return (
    <>
      <div className="form">
        <Field label="Port" help={valid ? "0 takes a free port, and keeps it." : "A port is a number up to 65535."}>
          {(id) => (
            <div className="h">
              <input
                id={id}
                className="field mono port"
                inputMode="numeric"
                aria-invalid={!valid}
                value={typed ?? port}
                onChange={({ target }) => setTyped(target.value)}
                onKeyDown={onKeys({ enter: offered && valid && (() => set(true)) })}
              />
              {offered && (
                <Button variant="primary" needs="admin" disabled={busy || !valid} onClick={() => set(true)}>
                  {enabled ? "Listen on this port" : "Turn on"}
                </Button>
              )}
              {enabled && (
                <Button needs="admin" disabled={busy} onClick={() => set(false)}>
                  Turn off
                </Button>
              )}
            </div>
          )}
        </Field>
        {url && (
          <>
            <span>Address</span>
            <div className="v">
              <Copyable text={url} what="the address" />
              <Elsewhere url={webAddress(url)} />
            </div>
          </>
        )}
      </div>
      <ErrorPanel error={error ?? problem} />
    </>
  );
}
