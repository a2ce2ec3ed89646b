import { call } from "../host";
import { Button, bytes, ErrorPanel, Icon, Meter } from "../kit";
import { useAction, useFollow } from "../state";

const NAME = "embeddings";

/** Says that search is lexical. Nothing is downloaded until a person asks, having seen what and from where. */
export function ModelOffer() {
  const models = useFollow("model.follow", {}).item;
  const offered = models?.offered.find(({ name }) => name === NAME);
  const pull = models?.pulls.find(({ name }) => name === NAME);
  const pulling = pull?.state === "downloading" || pull?.state === "verifying";
  const { run, busy, error } = useAction();
  return (
    <section className="card v memory-card sm" aria-label="Search by meaning">
      <div className="h">
        <Icon name="search" tone="t3" />
        <p className="grow prose t2">
          <b>Search is by words alone.</b> A small model that runs on this machine adds search by meaning.{" "}
          {offered && (
            <>
              It is <code className="xs">{offered.source}</code>, {bytes(offered.bytes)} from Hugging Face.
            </>
          )}
        </p>
        {pulling ? (
          <Button needs="admin" disabled={busy} onClick={() => run(() => call("model.cancel", { name: NAME }))}>
            Stop at {bytes(pull.done_bytes)}
          </Button>
        ) : (
          <Button
            needs="admin"
            disabled={busy || !offered}
            onClick={() => run(() => call("model.pull", { source: NAME }))}
          >
            Download the model
          </Button>
        )}
      </div>
      {pulling && <Meter calm share={pull.total_bytes ? pull.done_bytes / pull.total_bytes : null} />}
      <ErrorPanel error={error ?? pull?.error} safe="Search by words goes on working." />
    </section>
  );
}
