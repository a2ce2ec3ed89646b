import type { Provider, ProviderPreset, ProviderSpec } from "@contracts";
import { useState } from "react";
import { call } from "../../host";
import { Button, count, ErrorPanel, Scroll, STATUS, State, Visible } from "../../kit";
import { announce, diagnose, go, MACHINE, useAction, useQuery } from "../../state";
import { Item } from "../Item";
import { noteTest, testProvider, useAdding, useProviders, useTests } from "./known";
import { ProviderDialog } from "./ProviderDialog";
import { RoutingForm } from "./RoutingForm";

export function Providers() {
  const { data, error, reload } = useProviders();
  const adding = useAdding(({ kind }) => kind);
  const [editing, setEditing] = useState<ProviderSpec | null>(null);
  const close = () => {
    useAdding.setState({ kind: null });
    setEditing(null);
  };
  // Whether the built-in agent is ready depends on them.
  const changed = () => {
    reload();
    void diagnose();
  };
  const empty = data?.providers.length === 0;
  return (
    <>
      <section className="v" aria-label="Providers">
        <div className="h">
          <h2 className="subject">Providers</h2>
          <Button
            className="end"
            variant={empty ? "primary" : undefined}
            icon="plus"
            keys="c"
            needs="admin"
            disabled={!data}
            onClick={() => useAdding.setState({ kind: "anthropic" })}
          >
            Add a provider
          </Button>
        </div>
        <p className="sm t2">
          Where the built-in agent gets its models. It needs no other tool: an API key, a server of your own or a{" "}
          <button type="button" className="link" onClick={() => go({ screen: "settings", page: "models" })}>
            local model
          </button>{" "}
          will do. Keys stay in the system’s keyring, and never reach a command that an agent runs.
        </p>
        <ErrorPanel error={error}>
          <Button onClick={reload}>Try again</Button>
        </ErrorPanel>
        {empty && <p className="sm t3">No provider is set up.</p>}
        {data && !empty && (
          <ul className="secrets card sm">
            {data.providers.map((provider, at) => (
              <Row
                key={provider.spec.name}
                provider={provider}
                preset={data.presets.find(({ kind }) => kind === provider.spec.kind)}
                isDefault={at === 0 && !data.routing.aliases.default}
                onEdit={() => setEditing(provider.spec)}
                onChanged={changed}
              />
            ))}
          </ul>
        )}
      </section>
      {data && !empty && <RoutingForm saved={data.routing} onSaved={reload} />}
      {data && (editing || adding) && (
        <ProviderDialog
          known={data}
          saved={editing}
          kind={editing?.kind ?? adding ?? "anthropic"}
          onSaved={changed}
          onClose={close}
        />
      )}
    </>
  );
}

type RowProps = {
  provider: Provider;
  preset: ProviderPreset | undefined;
  isDefault: boolean;
  onEdit: () => void;
  onChanged: () => void;
};

function Row({ provider: { spec, source, missing_key }, preset, isDefault, onEdit, onChanged }: RowProps) {
  const { name } = spec;
  const test = useTests((all) => all.get(name));
  const testing = !!test && !test.passed && !test.error;
  const [listing, setListing] = useState(false);
  const own = source === "settings";
  const remove = async () => {
    await call("provider.remove", { name });
    noteTest(name);
    onChanged();
  };
  return (
    <Item
      name={name}
      tags={
        <>
          <span className="tag">{source === "local" ? `On ${MACHINE}` : (preset?.label ?? spec.kind)}</span>
          {source === "environment" && <span className="tag">Found in the environment</span>}
          {isDefault && <span className="tag">Default</span>}
        </>
      }
      buttons={
        <>
          <Button aria-label={`Test ${name}`} needs="admin" disabled={testing} onClick={() => testProvider(name)}>
            Test
          </Button>
          <Button
            aria-label={`Models of ${name}`}
            aria-expanded={listing}
            needs="admin"
            onClick={() => setListing(!listing)}
          >
            Models
          </Button>
          {own && (
            <Button variant="quiet" aria-label={`Edit ${name}`} needs="admin" onClick={onEdit}>
              Edit
            </Button>
          )}
        </>
      }
      remove={own && { says: "Its key stays in the keyring, under Secrets.", act: remove }}
      error={test?.error}
    >
      <div className="h wrap t3" role="status">
        {missing_key && <State look={{ ...STATUS.blocked, word: `Needs the key ${missing_key}` }} />}
        {testing && <State look={{ ...STATUS.running, word: "Testing" }} />}
        {test?.passed && (
          <State
            look={{ ...STATUS.completed, word: `${test.passed.model} answered in ${count(test.passed.millis)} ms` }}
          />
        )}
        {source !== "local" && <code className="cut xs">{spec.url ?? preset?.url}</code>}
        {spec.model && !test?.passed && <code className="cut xs">{spec.model}</code>}
      </div>
      {listing && <Models provider={name} />}
    </Item>
  );
}

function Models({ provider }: { provider: string }) {
  const { data, error } = useQuery("provider.models", { name: provider });
  const routing = useProviders().data?.routing;
  const [search, setSearch] = useState("");
  const choosing = useAction();
  if (!data) return error ? <ErrorPanel error={error} /> : <p className="t3">Asking for its models…</p>;
  if (data.length === 0) return <p className="t3">It lists no model.</p>;
  const choose = async (model: string) => {
    if (!routing) return;
    await call("provider.route", { routing: { ...routing, aliases: { ...routing.aliases, default: model } } });
    announce(`The built-in agent now uses ${model}`);
  };
  const found = data.filter(({ id }) => id.toLowerCase().includes(search.trim().toLowerCase()));
  return (
    <>
      {data.length > 8 && (
        <input
          className="field"
          aria-label={`Find a model of ${provider}`}
          placeholder={`Find among ${count(data.length)} models`}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <Scroll className="listing">
        <ul aria-label={`Models of ${provider}`}>
          {found.map(({ id, context_window }) => (
            <li key={id} className="h">
              <code className="cut">
                <Visible text={id} />
              </code>
              <span className="end t3">{context_window && `${count(context_window)} tokens`}</span>
              {routing?.aliases.default === `${provider}/${id}` ? (
                <span className="tag">Default</span>
              ) : (
                <Button
                  variant="quiet"
                  aria-label={`Use by default: ${id}`}
                  needs="admin"
                  onClick={() => choosing.run(() => choose(`${provider}/${id}`))}
                >
                  Use by default
                </Button>
              )}
            </li>
          ))}
        </ul>
        {found.length === 0 && <p className="t3">None matches.</p>}
      </Scroll>
      <ErrorPanel error={choosing.error} />
    </>
  );
}
