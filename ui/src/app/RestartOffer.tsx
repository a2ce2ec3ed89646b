import type { ApiError } from "@contracts";
import { useEffect, useState } from "react";
import { callOffRestart, type Outdated, outdated, type Restarted, restart, toApiError } from "../host";
import { Button, ErrorPanel, Icon, plural } from "../kit";
import { announce, HOST, report, useStore } from "../state";
import { connect } from "../state/store";

const LOOK_AGAIN_MS = 3000;

/** Asks the shell and not the mirror, which an earlier release's state may leave empty or incomplete. */
function useOutdated() {
  const standing = useStore(({ link }) => (link.kind === "lost" ? link.error.code : link.kind));
  const [found, setFound] = useState<Outdated | null>(null);
  useEffect(() => {
    if (standing !== "live" && standing !== "unsupported_version") return;
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    // A lost supervisor is the status bar's to report.
    const look = async () => {
      const next = await outdated().catch(() => undefined);
      if (!wanted) return;
      if (next !== undefined) setFound(next);
      if (next !== null) timer = setTimeout(look, LOOK_AGAIN_MS);
    };
    void look();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [standing]);
  return [found, setFound] as const;
}

function tell({ to, resumed, left }: Restarted) {
  announce(
    `The supervisor is now Reeve ${to}. ${resumed.length > 0 ? `${plural(resumed.length, "run")} resumed.` : ""}`,
  );
  const hint = "The Recovery Center lists what is still interrupted.";
  if (left[0]) report({ ...left[0], message: left.map(({ message }) => message).join("\n"), hint });
}

/** A strip above a command center, for as long as the supervisor is of an earlier release than the app. */
export function RestartOffer() {
  const [found, setFound] = useOutdated();
  const usable = useStore(({ link }) => link.kind === "live");
  const [later, setLater] = useState(false);
  const [restarting, setRestarting] = useState(false);
  const [error, setError] = useState<ApiError | null>(null);
  if (!found || (later && usable)) return null;
  const { supervisor, app, working, pending } = found;
  const setPending = (pending: boolean) => setFound((known) => known && { ...known, pending });
  const begin = async (now: boolean) => {
    setError(null);
    setPending(true);
    setRestarting(now);
    try {
      const done = await restart(now);
      if (!done && !now) return;
      if (done) tell(done);
      if (done?.to === supervisor) {
        const message = `The Reeve that is installed ${HOST ? `on ${HOST}` : "here"} is still ${supervisor}.`;
        setError({ code: "unsupported_version", message, hint: `Install ${app}, then restart again.` });
      }
      connect();
      setFound(await outdated());
    } catch (thrown) {
      setError(toApiError(thrown));
      setPending(false);
    }
    setRestarting(false);
  };
  const load =
    working === 0 ? "No run is working." : `${plural(working, "run")} ${working === 1 ? "is" : "are"} working.`;
  return (
    <section className="offer v" aria-label="Earlier supervisor">
      <div className="h">
        <Icon name="blocked" tone="attention" />
        <p className="grow prose" role="status">
          <b>
            The supervisor{HOST && ` on ${HOST}`} is still Reeve {supervisor}, and this app is {app}.
          </b>{" "}
          {restarting ? "Restarting…" : `${pending ? "It restarts once it is idle. " : ""}${load}`}
          <span className="t2">
            {HOST && " Update Reeve there first."} A restart closes open terminals; runs that it interrupts resume.
          </span>
        </p>
        {pending ? (
          <Button
            variant="quiet"
            disabled={restarting}
            onClick={() => callOffRestart().then(() => setPending(false), report)}
          >
            Stop waiting
          </Button>
        ) : (
          usable && (
            <Button variant="quiet" onClick={() => setLater(true)}>
              Later
            </Button>
          )
        )}
        <Button disabled={restarting} onClick={() => begin(true)}>
          Restart now
        </Button>
        {!pending && (
          <Button variant="primary" onClick={() => begin(false)}>
            Restart when idle
          </Button>
        )}
      </div>
      <ErrorPanel error={error} onDismiss={() => setError(null)} />
    </section>
  );
}
