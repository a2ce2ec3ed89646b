import type { DeliveryStatus, Occasion, Webhook, WebhookFormat } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Confirm, ErrorPanel, Field, type Look, moment, onKeys, Select, STATUS, State, Visible } from "../kit";
import { announce, useAction, useQuery, useStore } from "../state";

const FORMATS: Record<WebhookFormat, string> = { plain: "Plain JSON", slack: "Slack", discord: "Discord" };

const OCCASIONS: Record<Occasion, string> = { needs_you: "Needs you", landed: "Landed", failed: "Failed" };

const ALL = Object.keys(OCCASIONS) as Occasion[];

const DELIVERIES: Record<DeliveryStatus, Look> = {
  sending: { ...STATUS.running, word: "Sending" },
  delivered: { ...STATUS.completed, word: "Delivered" },
  failed: STATUS.failed,
  unknown: { icon: "unknown", tone: "t3", word: "May have arrived" },
};

export function Webhooks() {
  const version = useStore((state) => state.changes.webhook);
  const { data: webhooks, error, reload } = useQuery("webhook.list", {}, version);
  return (
    <>
      <section className="v" aria-label="Webhooks">
        <h2 className="subject">Webhooks</h2>
        <p className="sm t2">
          Reeve posts to these when a run needs you, lands or fails, with no window open. What an agent wrote cannot
          mention anyone or format anything there.
        </p>
        <ErrorPanel error={error}>
          <Button onClick={reload}>Try again</Button>
        </ErrorPanel>
        {webhooks?.length === 0 && <p className="sm t3">No webhook is set up.</p>}
        {!!webhooks?.length && (
          <ul className="secrets card sm">
            {webhooks.map((webhook) => (
              <Item key={webhook.name} webhook={webhook} reload={reload} />
            ))}
          </ul>
        )}
      </section>
      <Add reload={reload} />
    </>
  );
}

function Item({
  webhook: { name, host, format, on, workspace, last },
  reload,
}: {
  webhook: Webhook;
  reload: () => void;
}) {
  const [removing, setRemoving] = useState(false);
  const { run, busy, error } = useAction();
  const where = useStore(({ workspaces }) => workspaces.find(({ id }) => id === workspace)?.name);
  const test = async () => {
    const { status, detail } = await call("webhook.test", { name });
    announce(`${DELIVERIES[status].word}: ${detail}`);
    reload();
  };
  return (
    <li className="v webhook">
      <div className="h">
        <b className="cut">{name}</b>
        <code className="cut xs t3">{host}</code>
        <span className="tag">{FORMATS[format]}</span>
        <span className="cut t3">
          {on.map((occasion) => OCCASIONS[occasion]).join(", ")}
          {where && ` in ${where}`}
        </span>
        <Button className="end" aria-label={`Test ${name}`} needs="admin" disabled={busy} onClick={() => run(test)}>
          Test
        </Button>
        <Button variant="quiet" aria-label={`Remove ${name}`} needs="admin" onClick={() => setRemoving(true)}>
          Remove
        </Button>
      </div>
      <div className="h t3">
        {busy || last ? <State look={DELIVERIES[busy || !last ? "sending" : last.status]} /> : "Nothing has been sent."}
        {last && !busy && (
          <span className="prose">
            {last.occasion ? OCCASIONS[last.occasion] : "Test"} at {moment(last.at)}
            {last.attempts > 1 && `, ${last.attempts} attempts`}
            {last.detail && ": "}
            <Visible text={last.detail} />
          </span>
        )}
      </div>
      <ErrorPanel error={error} />
      {removing && (
        <Confirm
          boxed
          says={`Remove ${name}? Its URL is forgotten.`}
          yes="Remove it"
          no="Keep it"
          act={() => call("webhook.remove", { name }).then(reload)}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}

const BLANK = { name: "", url: "", format: "" as WebhookFormat | "", on: ALL, workspace: "" };

function Add({ reload }: { reload: () => void }) {
  // The URL is held here alone, so that leaving the screen forgets it.
  const [form, setForm] = useState(BLANK);
  const { name, url, format, on, workspace } = form;
  const edit = (change: Partial<typeof BLANK>) => setForm({ ...form, ...change });
  const workspaces = useStore((state) => state.workspaces);
  const { run, busy, error } = useAction();
  const ready = !!name.trim() && !!url.trim() && on.length > 0 && !busy;
  const add = () =>
    run(async () => {
      const asked = { name: name.trim(), url: url.trim(), format: format || null, on, workspace: workspace || null };
      announce(`Added ${(await call("webhook.add", asked)).name}`);
      setForm(BLANK);
      reload();
    });
  const text = (key: "name" | "url") => ({
    className: "field mono",
    spellCheck: false,
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => edit({ [key]: target.value }),
    onKeyDown: onKeys({ enter: ready && add }),
  });
  return (
    <section className="v" aria-label="Add a webhook">
      <h2 className="subject">Add a webhook</h2>
      <div className="form">
        <Field label="Name">{(id) => <input id={id} placeholder="team-chat" {...text("name")} />}</Field>
        <Field label="URL" help="It is a secret: only its host is shown again.">
          {(id) => <input id={id} autoComplete="off" placeholder="https://" {...text("url")} />}
        </Field>
        <Field label="Format">
          {(id) => (
            <Select
              id={id}
              label="Format"
              value={format}
              options={[["", "Told from the URL"], ...(Object.entries(FORMATS) as [WebhookFormat, string][])]}
              onChange={(format) => edit({ format })}
            />
          )}
        </Field>
        <Field label="Workspace">
          {(id) => (
            <Select
              id={id}
              label="Workspace"
              value={workspace}
              options={[["", "All workspaces"], ...workspaces.map((each) => [each.id, each.name] as const)]}
              onChange={(workspace) => edit({ workspace })}
            />
          )}
        </Field>
        <span>When a run</span>
        <fieldset className="h wrap occasions" aria-label="When a run">
          {ALL.map((occasion) => (
            <label key={occasion} className="h tight">
              <input
                type="checkbox"
                checked={on.includes(occasion)}
                onChange={({ target }) =>
                  edit({ on: ALL.filter((each) => (each === occasion ? target.checked : on.includes(each))) })
                }
              />
              {OCCASIONS[occasion]}
            </label>
          ))}
        </fieldset>
      </div>
      <ErrorPanel error={error} safe="Nothing was saved." />
      <div className="h right">
        <Button variant="primary" keys="mod+enter" needs="admin" disabled={!ready} onClick={add}>
          Add webhook
        </Button>
      </div>
    </section>
  );
}
