import type { Authority, GatewayToken, IssuedToken } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Confirm, Copyable, ErrorPanel, Field, moment, onKeys, Select, Warning } from "../kit";
import { useAction, useStore } from "../state";

const CLASSES: [Authority, string, string][] = [
  ["read", "Read", "See runs, transcripts and diffs. Every token may."],
  ["control", "Control", "Start, steer and stop runs, which spends money. Chat completions need it."],
  ["decide", "Decide", "Answer what agents ask, and approve and land changes."],
  ["terminal", "Terminal", "Open shells and type in them, with all your own access."],
  ["admin", "Admin", "Change settings, secrets and tokens, and name commands to run."],
];

export function Tokens({ tokens }: { tokens: GatewayToken[] }) {
  return (
    <>
      <section className="v" aria-label="Tokens">
        <h2 className="subject">Tokens</h2>
        {tokens.length === 0 ? (
          <p className="sm t3">There is no token, so every request is refused.</p>
        ) : (
          <ul className="secrets card sm">
            {tokens.map((token) => (
              <Row key={token.name} token={token} />
            ))}
          </ul>
        )}
      </section>
      <Issue />
    </>
  );
}

function Row({ token: { name, authority, workspace, created_at } }: { token: GatewayToken }) {
  const [revoking, setRevoking] = useState(false);
  const where = useStore(({ workspaces }) => workspaces.find(({ id }) => id === workspace)?.name);
  return (
    <li className="v">
      <div className="h">
        <b className="cut">{name}</b>
        {CLASSES.filter(([each]) => authority.includes(each)).map(([each, word, meaning]) => (
          <span key={each} className="tag" title={meaning}>
            {word}
          </span>
        ))}
        {where && <span className="cut t3">chats in {where}</span>}
        <span className="end cut t3">made {moment(created_at)}</span>
        <Button variant="quiet" aria-label={`Revoke ${name}`} needs="admin" onClick={() => setRevoking(true)}>
          Revoke
        </Button>
      </div>
      {revoking && (
        <Confirm
          boxed
          says={`Revoke ${name}? Whatever uses it is refused from now on. Its runs go on.`}
          yes="Revoke it"
          no="Keep it"
          act={() => call("gateway.revoke", { name })}
          onClose={() => setRevoking(false)}
        />
      )}
    </li>
  );
}

const BLANK = { name: "", authority: ["read"] as Authority[], workspace: "" };

function Issue() {
  const [form, setForm] = useState(BLANK);
  // The secret is held here alone, so that leaving the screen forgets it.
  const [issued, setIssued] = useState<IssuedToken>();
  const { name, authority, workspace } = form;
  const edit = (change: Partial<typeof BLANK>) => setForm({ ...form, ...change });
  const workspaces = useStore((state) => state.workspaces);
  const { run, busy, error } = useAction();
  const ready = !!name.trim() && !busy;
  const issue = () =>
    run(async () => {
      setIssued(await call("gateway.issue", { name: name.trim(), authority, workspace: workspace || null }));
      setForm(BLANK);
    });
  if (issued) {
    return (
      <section className="v" aria-label="New token">
        <h2 className="subject">New token</h2>
        <Warning>
          <p role="alert" className="prose">
            <b>Copy the secret of {issued.token.name} now.</b> Reeve keeps only a digest, and cannot show it again.
          </p>
        </Warning>
        <Copyable text={issued.secret} what="the secret" />
        <div className="h right">
          <Button onClick={() => setIssued(undefined)}>Done</Button>
        </div>
      </section>
    );
  }
  return (
    <section className="v" aria-label="New token">
      <h2 className="subject">New token</h2>
      <div className="form">
        <Field label="Name">
          {(id) => (
            <input
              id={id}
              className="field mono"
              placeholder="release-bot"
              spellCheck={false}
              value={name}
              onChange={({ target }) => edit({ name: target.value })}
              onKeyDown={onKeys({ enter: ready && issue })}
            />
          )}
        </Field>
        <span>It may</span>
        <fieldset className="classes" aria-label="It may">
          {CLASSES.map(([each, word, meaning]) => (
            <label key={each} className="h">
              <input
                type="checkbox"
                checked={authority.includes(each)}
                disabled={each === "read"}
                onChange={({ target }) =>
                  edit({ authority: target.checked ? [...authority, each] : authority.filter((it) => it !== each) })
                }
              />
              <b>{word}</b> <span className="prose t2">{meaning}</span>
            </label>
          ))}
        </fieldset>
        <Field label="Workspace" help="Where its chat completions run. The token is not confined to it.">
          {(id) => (
            <Select
              id={id}
              label="Workspace"
              value={workspace}
              options={[["", "None"], ...workspaces.map((each) => [each.id, each.name] as const)]}
              onChange={(workspace) => edit({ workspace })}
            />
          )}
        </Field>
      </div>
      <ErrorPanel error={error} />
      <div className="h right">
        <Button variant="primary" keys="mod+enter" needs="admin" disabled={!ready} onClick={issue}>
          Make token
        </Button>
      </div>
    </section>
  );
}
