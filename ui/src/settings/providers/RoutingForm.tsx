import type { Routing, SearchKind } from "@contracts";
import { useState } from "react";
import { call } from "../../host";
import { Button, ErrorPanel, Field, Select } from "../../kit";
import { announce, useAction } from "../../state";
import { ModelInput } from "./ModelInput";

/** Each with the usual name of its key. */
const SEARCH: Record<SearchKind, [string, string | null]> = {
  brave: ["Brave Search", "BRAVE_API_KEY"],
  tavily: ["Tavily", "TAVILY_API_KEY"],
  searxng: ["SearXNG", null],
};

function formOf({ aliases, fallback, search }: Routing) {
  const { default: usual = "", ...others } = aliases;
  const named = Object.entries(others).map(([name, model = ""]) => ({ name, model }));
  return { usual, named, fallback, search, secret: "" };
}

type Form = ReturnType<typeof formOf>;

/** Rows that were left blank are dropped. */
function routingOf({ usual, named, fallback, search }: Form): Routing {
  const pairs = [{ name: "default", model: usual }, ...named].map(({ name, model }) => [name.trim(), model.trim()]);
  return {
    aliases: Object.fromEntries(pairs.filter(([, model]) => model)),
    fallback: fallback.flatMap((model) => model.trim() || []),
    search: search && { ...search, url: search.url?.trim() || null },
  };
}

/** Which model does what, and how the built-in agent searches the web. */
export function RoutingForm({ saved, onSaved }: { saved: Routing; onSaved: () => void }) {
  const [edited, setEdited] = useState<Form | null>(null);
  const { run, busy, error, clear } = useAction();
  const form = edited ?? formOf(saved);
  const { named, fallback, search } = form;
  const edit = (change: Partial<Form>) => setEdited({ ...form, ...change });
  const names = ["default", ...named.map(({ name }) => name.trim())];
  const twice = (at: number) => !!names[at + 1] && names.indexOf(names[at + 1] ?? "") <= at;
  const key = search && (search.key ?? SEARCH[search.kind][1]);
  const discard = () => {
    setEdited(null);
    clear();
  };
  const save = () =>
    run(async () => {
      if (key && form.secret.trim()) await call("secret.set", { name: key, value: form.secret.trim() });
      await call("provider.route", { routing: routingOf(form) });
      announce("Saved. It applies to agents that start from now on.");
      onSaved();
      setEdited(null);
    });
  return (
    <section className="v" aria-label="Routing">
      <h2 className="subject">Which model does what</h2>
      <div className="form">
        <Field label="Default model" help="PROVIDER/MODEL, or a provider’s name for its usual model.">
          {(id) => (
            <ModelInput
              id={id}
              builtin
              placeholder="That of the first provider"
              value={form.usual}
              onChange={(usual) => edit({ usual })}
            />
          )}
        </Field>
        <span>Aliases</span>
        <fieldset className="v rows" aria-label="Aliases">
          {named.map((alias, at) => (
            <div key={at} className="h">
              <input
                className="field mono alias"
                aria-label={`Name of alias ${at + 1}`}
                aria-invalid={twice(at)}
                placeholder="reviewer"
                spellCheck={false}
                value={alias.name}
                onChange={({ target }) => edit({ named: named.with(at, { ...alias, name: target.value }) })}
              />
              <ModelInput
                builtin
                label={`Model of alias ${at + 1}`}
                placeholder="PROVIDER/MODEL"
                value={alias.model}
                onChange={(model) => edit({ named: named.with(at, { ...alias, model }) })}
              />
              <Button
                variant="quiet"
                icon="close"
                label={`Remove alias ${at + 1}`}
                onClick={() => edit({ named: named.toSpliced(at, 1) })}
              />
            </div>
          ))}
          <Button icon="plus" onClick={() => edit({ named: [...named, { name: "", model: "" }] })}>
            Add an alias
          </Button>
          {named.some((_, at) => twice(at)) && <p className="xs fail">Two aliases have the same name.</p>}
          <small>
            One named after a factory’s role plays that role. <code className="xs">subagent</code> and{" "}
            <code className="xs">compaction</code> take on those jobs.
          </small>
        </fieldset>
        <span>Fallback chain</span>
        <fieldset className="v rows" aria-label="Fallback chain">
          {fallback.map((model, at) => (
            <div key={at} className="h">
              <code className="t3">{at + 1}</code>
              <ModelInput
                builtin
                label={`Fallback ${at + 1}`}
                placeholder="PROVIDER/MODEL"
                value={model}
                onChange={(next) => edit({ fallback: fallback.with(at, next) })}
              />
              <Button
                variant="quiet"
                icon="up"
                label={`Try fallback ${at + 1} sooner`}
                disabled={at === 0}
                onClick={() => edit({ fallback: fallback.toSpliced(at, 1).toSpliced(at - 1, 0, model) })}
              />
              <Button
                variant="quiet"
                icon="close"
                label={`Remove fallback ${at + 1}`}
                onClick={() => edit({ fallback: fallback.toSpliced(at, 1) })}
              />
            </div>
          ))}
          <Button icon="plus" onClick={() => edit({ fallback: [...fallback, ""] })}>
            Add a fallback
          </Button>
          <small>
            Tried in order when a model fails. End with <code className="xs">local</code> to go on with no network.
          </small>
        </fieldset>
        <Field label="Web search">
          {(id) => (
            <Select
              id={id}
              label="Web search"
              value={search?.kind ?? ""}
              options={[["", "Off"], ...Object.entries(SEARCH).map(([kind, [label]]) => [kind, label] as const)]}
              onChange={(kind) => edit({ search: kind ? { kind: kind as SearchKind } : null, secret: "" })}
            />
          )}
        </Field>
        {search && (
          <Field label={key ? "Search key" : "Search URL"} help={key && `Saved in the keyring as ${key}.`}>
            {(id) => (
              <input
                id={id}
                className="field mono"
                type={key ? "password" : "text"}
                autoComplete="off"
                placeholder={key ? "Leave empty to keep the one that is set" : "https://"}
                value={key ? form.secret : (search.url ?? "")}
                onChange={({ target: { value } }) =>
                  edit(key ? { secret: value } : { search: { ...search, url: value } })
                }
              />
            )}
          </Field>
        )}
      </div>
      <div className="v saving">
        <ErrorPanel error={error} safe="Your edits are kept." />
        <div className="h right">
          <span className="sm t3">{edited && "Unsaved"}</span>
          <Button disabled={!edited} onClick={discard}>
            Discard
          </Button>
          <Button
            variant="primary"
            keys="mod+enter"
            needs="admin"
            disabled={!edited || busy || named.some((_, at) => twice(at))}
            onClick={save}
          >
            Save routing
          </Button>
        </div>
      </div>
    </section>
  );
}
