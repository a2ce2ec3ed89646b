import type { ProviderKind, ProviderSpec, Providers } from "@contracts";
import { useState } from "react";
import { call } from "../../host";
import { Button, ErrorPanel, Field, Select } from "../../kit";
import { focusFirst, Sheet } from "../../library/Sheet";
import { HOST, useAction, useDiagnosis } from "../../state";
import { testProvider } from "./known";

type Props = {
  known: Providers;
  /** Null for a new one. */
  saved: ProviderSpec | null;
  kind: ProviderKind;
  onSaved: () => void;
  onClose: () => void;
};

/** Not the vendor's usual name: an agent CLI would take that key in place of its subscription. */
const keyNameOf = (provider: string) =>
  `${provider.toUpperCase().replace(/\W/g, "_")}_PROVIDER_KEY`.replace(/^\d/, "_$&");

export function ProviderDialog({ known, saved, kind: first, onSaved, onClose }: Props) {
  const [kind, setKind] = useState(first);
  // The key is held here alone, so that closing the dialog forgets it.
  const [form, setForm] = useState({
    name: saved?.name ?? "",
    url: saved?.url ?? "",
    secret: "",
    key: saved?.key ?? "",
    model: saved?.model ?? "",
    window: String(saved?.context_window ?? ""),
  });
  const { run, busy, error } = useAction();
  const keyring = !useDiagnosis().diagnosis?.probes.find(({ name }) => name === "keyring")?.problem;
  const preset = known.presets.find((each) => each.kind === kind);
  const name = form.name.trim() || kind;
  const [url, secret, window] = [form.url.trim(), form.secret.trim(), form.window.replace(/[\s,_]/g, "")];
  const key = form.key.trim() || (secret && keyNameOf(name));
  const taken = !saved && known.providers.some(({ spec, source }) => spec.name === name && source === "settings");
  const unread = !/^\d{0,9}$/.test(window);
  const ready = !busy && !taken && !unread && !!(url || preset?.url);
  const save = () =>
    run(async () => {
      if (secret) await call("secret.set", { name: key, value: secret });
      const [model, context_window] = [form.model.trim() || null, Number(window) || null];
      await call("provider.save", {
        provider: { name, kind, url: url || null, key: key || null, model, context_window },
      });
      void testProvider(name);
      onSaved();
      onClose();
    });
  const text =
    (field: keyof typeof form, placeholder: string, more = {}) =>
    (id: string) => (
      <input
        id={id}
        className="field mono"
        spellCheck={false}
        autoComplete="off"
        placeholder={placeholder}
        value={form[field]}
        onChange={({ target }) => setForm({ ...form, [field]: target.value })}
        {...more}
      />
    );
  const keyHint = saved?.key ? "Unchanged" : preset?.key ? "Paste it here" : "Only if the server asks for one";
  return (
    <Sheet
      title={saved ? `Edit ${saved.name}` : "Add a provider"}
      onClose={onClose}
      onSubmit={ready && save}
      buttons={
        <Button variant="primary" hint="mod+enter" needs="admin" disabled={!ready} onClick={save}>
          Save and test
        </Button>
      }
    >
      <div className="form">
        <Field label="Provider">
          {(id) => (
            <Select
              id={id}
              label="Provider"
              value={kind}
              options={known.presets.map((each) => [each.kind, each.label])}
              onChange={setKind}
            />
          )}
        </Field>
        {keyring && (
          <Field label="API key" help="Saved in the system’s keyring, and never shown again.">
            {text("secret", keyHint, { type: "password", ref: preset?.key ? focusFirst : undefined })}
          </Field>
        )}
        <Field label="URL">{text("url", preset?.url ?? "https://host/v1", { ref: focusFirst })}</Field>
        {!saved && (
          <Field
            label="Name"
            help={
              taken ? <span className="fail">There is a provider named {name}.</span> : `Its models are ${name}/MODEL.`
            }
          >
            {text("name", kind, { "aria-invalid": taken })}
          </Field>
        )}
        <Field
          label="Name of the key"
          help={
            keyring
              ? "The secret or the environment variable that holds it."
              : `${HOST ?? "This machine"} has no keyring, so a key must be in this variable. Set it in your shell’s profile, and run reeve stop.`
          }
        >
          {text("key", key || (!url && preset?.key) || "None")}
        </Field>
        <Field label="Model" help="Used when none is named.">
          {text("model", "The provider’s usual one")}
        </Field>
        <Field
          label="Context window"
          help={unread && <span className="fail">Give a number of tokens, such as 32768.</span>}
        >
          {text("window", "As the provider says", { "aria-invalid": unread, inputMode: "numeric" })}
        </Field>
      </div>
      <ErrorPanel error={error} safe="What you typed is kept." />
    </Sheet>
  );
}
