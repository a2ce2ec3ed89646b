import { useState } from "react";
import { call } from "../host";
import { Button, Confirm, ErrorPanel, Icon, moment, onKeys, Warning, Words } from "../kit";
import { announce, useAction, useDiagnosis, useQuery } from "../state";

export function Secrets() {
  const { data: secrets, error: unread, reload } = useQuery("secret.list", {});
  const problem = useDiagnosis().diagnosis?.probes.find(({ name }) => name === "keyring")?.problem;
  // The value is held here alone, so that leaving the screen forgets it.
  const [name, setName] = useState("");
  const [value, setValue] = useState("");
  const [removing, setRemoving] = useState<string | null>(null);
  const { run, busy, error } = useAction();
  const ready = !!name.trim() && !!value && !busy;
  const save = () =>
    run(async () => {
      const saved = await call("secret.set", { name: name.trim(), value });
      setName("");
      setValue("");
      announce(`Saved ${saved.name} in the keyring`);
      reload();
    });
  const submit = onKeys({ enter: ready && save, "mod+enter": ready && save });
  return (
    <section className="v" aria-label="Secrets">
      <h2 className="subject">Secrets</h2>
      <p className="sm t2">
        Values stay in the system’s keyring, are never shown again, and are masked in transcripts and logs. An agent
        gets its own key, such as <code>ANTHROPIC_API_KEY</code>. Any other goes only where a profile, the set-up or a
        check names it.
      </p>
      {problem && !error && (
        <Warning>
          <b className="prose">
            <Words text={problem.message} />
          </b>
          <p className="prose t2">
            <Words text={problem.hint ?? ""} />
          </p>
        </Warning>
      )}
      <ErrorPanel error={unread}>
        <Button onClick={reload}>Try again</Button>
      </ErrorPanel>
      {secrets?.length === 0 && <p className="sm t3">No secret is saved.</p>}
      {!!secrets?.length && (
        <ul className="secrets card sm">
          {secrets.map((secret) => (
            <li key={secret.name} className="v">
              <div className="h">
                <Icon name="lock" tone="t3" />
                <code className="cut">{secret.name}</code>
                <span className="end t3">saved {moment(secret.saved_at)}</span>
                <Button
                  variant="quiet"
                  aria-label={`Remove ${secret.name}`}
                  needs="admin"
                  onClick={() => setRemoving(secret.name)}
                >
                  Remove
                </Button>
              </div>
              {removing === secret.name && (
                <Confirm
                  boxed
                  says={`Delete ${secret.name} from the keyring? Its value cannot be brought back.`}
                  yes="Delete it"
                  no="Keep it"
                  act={() => call("secret.remove", { name: secret.name }).then(reload)}
                  onClose={() => setRemoving(null)}
                />
              )}
            </li>
          ))}
        </ul>
      )}
      <div className="h wrap">
        <input
          className="field mono"
          aria-label="Name of the secret"
          placeholder="NPM_TOKEN"
          spellCheck={false}
          value={name}
          onChange={({ target }) => setName(target.value)}
          onKeyDown={submit}
        />
        <input
          className="field mono grow"
          type="password"
          autoComplete="off"
          aria-label="Value of the secret"
          placeholder="Its value"
          value={value}
          onChange={({ target }) => setValue(target.value)}
          onKeyDown={submit}
        />
        <Button variant="primary" hint="enter" needs="admin" disabled={!ready} onClick={save}>
          {secrets?.some((secret) => secret.name === name.trim()) ? "Replace secret" : "Save secret"}
        </Button>
      </div>
      <ErrorPanel error={error} safe="Nothing was saved." />
    </section>
  );
}
