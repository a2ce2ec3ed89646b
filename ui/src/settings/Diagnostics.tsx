import { copyText, saveDiagnostics } from "../host";
import { Button, bytes, ErrorPanel, Facts } from "../kit";
import { announce, HOST, useAction, useQuery } from "../state";

export function Diagnostics() {
  const { data: text = "", error: unread, loading, reload } = useQuery("diagnostics.get", {});
  const { run, busy, error } = useAction();
  const copy = () => run(() => copyText(text).then(() => announce("Copied the diagnostics")));
  const save = () => run(() => saveDiagnostics(text).then((path) => path && announce(`Saved ${path}`)));
  return (
    <section className="v" aria-label="Diagnostics">
      <h2 className="subject">Diagnostics{HOST && ` of ${HOST}`}</h2>
      <p className="sm t2">A report to attach to a bug. Reeve sends it nowhere, and all of it is shown below.</p>
      <Facts
        facts={{
          "In it":
            "Versions of Reeve, the system and the agents; states and error codes of recent runs; kinds and times of recent events; Reeve’s own words from its log",
          "Not in it": "Secrets, prompts, transcripts, source and paths",
        }}
      />
      <ErrorPanel error={unread ?? error} />
      {!unread && (
        <textarea
          className="field mono"
          rows={20}
          readOnly
          aria-label="The report"
          placeholder="Gathering…"
          value={text}
        />
      )}
      <div className="h">
        <span className="grow sm t3">{text && bytes(new Blob([text]).size)}</span>
        <Button variant="quiet" needs="admin" disabled={loading} onClick={reload}>
          Gather again
        </Button>
        <Button icon="copy" disabled={!text} onClick={copy}>
          Copy
        </Button>
        <Button variant="primary" disabled={!text || busy} onClick={save}>
          Save as…
        </Button>
      </div>
    </section>
  );
}
