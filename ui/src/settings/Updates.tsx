import type { Download, Updates as State } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Copyable, ErrorPanel, Facts, Field, moment, Words } from "../kit";
import { announce, HOST, useAction, useInstallation } from "../state";

export function Updates() {
  const { data: updates, error, reload } = useInstallation("update.get");
  return (
    <>
      <section className="v" aria-label="Updates">
        <div className="h">
          <h2 className="subject">Updates{HOST && ` on ${HOST}`}</h2>
          {updates && !updates.feed && <span className="tag">Off</span>}
        </div>
        <p className="sm t2">
          Reeve asks nobody until you name a feed. It refuses a release that the feed’s key did not sign, or that is
          older than one it has seen, and it never installs one by itself.
        </p>
        <ErrorPanel error={error}>
          <Button onClick={reload}>Try again</Button>
        </ErrorPanel>
        {updates && <Standing key={`${updates.feed} ${updates.key_id}`} updates={updates} />}
      </section>
      {updates && <Feed updates={updates} />}
    </>
  );
}

function Standing({ updates: { version, feed, checked_at, available, problem } }: { updates: State }) {
  const [checking, downloading] = [useAction(), useAction()];
  const [download, setDownload] = useState<Download>();
  const busy = checking.busy || downloading.busy;
  const fetched = download?.version === available?.version && download;
  const check = () => {
    downloading.clear();
    void checking.run(() => call("update.check", {}));
  };
  const fetch = () => {
    checking.clear();
    void downloading.run(() => call("update.download", {}).then(setDownload));
  };
  return (
    <>
      <div className="h wrap" role="status">
        <div className="grow">
          <Facts
            facts={{
              Running: `Reeve ${version}`,
              Newest: available ? <b>Reeve {available.version} is available</b> : checked_at && !problem && "This one",
              Checked: feed && (checked_at ? moment(checked_at) : "Never"),
            }}
          />
        </div>
        {feed && (
          <Button needs="admin" disabled={busy} onClick={check}>
            {checking.busy ? "Checking…" : "Check now"}
          </Button>
        )}
        {available && !fetched && (
          <Button variant="primary" needs="admin" disabled={busy} onClick={fetch}>
            {downloading.busy ? "Downloading…" : `Download ${available.version}`}
          </Button>
        )}
      </div>
      <ErrorPanel error={checking.error ?? downloading.error ?? problem} />
      {fetched && (
        <>
          <p className="sm t2">
            The download matches its signed manifest. To install it, run this in a terminal
            <Words text={HOST ? ` on ${HOST}, and then \`reeve restart\`.` : ", and then open Reeve again."} />
          </p>
          <Copyable text={fetched.install} what="the install command" />
        </>
      )}
    </>
  );
}

function Feed({ updates }: { updates: State }) {
  const [edits, setEdits] = useState<{ feed?: string; key?: string; automatic?: boolean }>({});
  const { feed = updates.feed ?? "", key = "", automatic = updates.automatic } = edits;
  const edit = (change: typeof edits) => setEdits({ ...edits, ...change });
  const { run, busy, error } = useAction();
  const changed = feed.trim() !== updates.feed || !!key.trim() || automatic !== updates.automatic;
  const ready = changed && !!feed.trim() && (!!key.trim() || !!updates.key_id) && !busy;
  const save = (feed: string | null) =>
    run(async () => {
      await call("update.set", feed ? { feed, key: key.trim() || null, automatic } : { feed });
      setEdits({});
      announce(feed ? "Saved the feed" : "Updates are off");
    });
  const keyHelp = updates.key_id ? (
    <>
      Leave it empty to keep the key <code title={updates.key_id}>{updates.key_id.slice(0, 16)}…</code>
    </>
  ) : (
    "The text of release.pub. Get it from the publisher by another way than the feed."
  );
  return (
    <section className="v" aria-label="Feed">
      <h2 className="subject">Feed</h2>
      <div className="form">
        <Field label="Feed URL">
          {(id) => (
            <input
              id={id}
              className="field mono"
              placeholder="https://example.com/reeve/release.json"
              spellCheck={false}
              value={feed}
              onChange={({ target }) => edit({ feed: target.value })}
            />
          )}
        </Field>
        <Field label="Public key" help={keyHelp}>
          {(id) => (
            <textarea
              id={id}
              className="field mono"
              rows={3}
              placeholder="-----BEGIN PUBLIC KEY-----"
              spellCheck={false}
              value={key}
              onChange={({ target }) => edit({ key: target.value })}
            />
          )}
        </Field>
        <Field label="Check daily">
          {(id) => (
            <span className="h t2">
              <input
                id={id}
                type="checkbox"
                checked={automatic}
                onChange={({ target }) => edit({ automatic: target.checked })}
              />
              <span className="prose">The status bar says when there is a newer release</span>
            </span>
          )}
        </Field>
      </div>
      <ErrorPanel error={error} safe="Nothing was saved." />
      <div className="h right">
        {updates.feed && (
          <Button needs="admin" disabled={busy} onClick={() => save(null)}>
            Turn updates off
          </Button>
        )}
        <Button variant="primary" keys="mod+enter" needs="admin" disabled={!ready} onClick={() => save(feed.trim())}>
          {updates.feed ? "Save feed" : "Turn updates on"}
        </Button>
      </div>
    </section>
  );
}
