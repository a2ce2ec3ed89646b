import type { FactoryFile, ImportPreview, SignerTrust } from "@contracts";
import { useRef, useState } from "react";
import { call } from "../host";
import { Button, bytes, ErrorPanel, Field, type Look, Part, plural, StateTag, Visible, visible, Warning } from "../kit";
import { announce, MACHINE, useAction, useQuery } from "../state";
import { Grants } from "./Grants";
import { Problems } from "./Problems";
import { focusFirst, Sheet } from "./Sheet";

const MAX_BYTES = 4 * 1024 * 1024;

const SIGNERS: Record<SignerTrust, Look & { says: string }> = {
  own: { icon: "passed", tone: "pass", word: "Your own key", says: "It was exported from this installation." },
  known: { icon: "passed", tone: "pass", word: "Known key", says: "You have imported from this key before." },
  unknown: {
    icon: "blocked",
    tone: "attention",
    word: "Unknown key",
    says: "The file is as this key signed it, but anyone can make a key. Compare it with the sender’s.",
  },
};

/** Nothing is saved until a person has seen who signed it and what it may do. */
export function ImportDialog({
  onImported,
  onClose,
}: {
  onImported: (file: FactoryFile) => void;
  onClose: () => void;
}) {
  const [data, setData] = useState("");
  const [name, setName] = useState<string | null>(null);
  const inspection = useQuery("factory.inspect_import", data.trim() ? { data, name: name?.trim() || null } : null);
  // A new name is a new question about the same file, whose preview stays meanwhile.
  const [named, setNamed] = useState<ImportPreview>();
  const preview = inspection.data ?? named;
  const { run, busy, error, clear } = useAction();
  const picker = useRef<HTMLInputElement>(null);
  const take = (text: string) => {
    setData(text);
    setName(null);
    setNamed(undefined);
    clear();
  };
  const read = (file: File | undefined) =>
    file &&
    run(async () => {
      take("");
      if (file.size <= MAX_BYTES) return take(await file.text());
      throw {
        code: "too_large",
        message: `${file.name} is ${bytes(file.size)}.`,
        hint: "No exported factory is that large.",
      };
    });
  const confirm = ({ digest }: ImportPreview) =>
    run(async () => {
      const file = await call("factory.import", { data, name: name?.trim() || null, digest });
      announce(`Imported ${file.summary.name}`);
      onImported(file);
      onClose();
    });
  const seen = inspection.data;
  const isValid = seen?.problems.every(({ kind }) => kind === "unknown_profile");
  return (
    <Sheet
      title="Import a factory"
      onClose={onClose}
      buttons={
        <>
          <Button icon="folder" onClick={() => picker.current?.click()}>
            {preview ? "Choose another" : "Choose a file"}
          </Button>
          <Button variant="primary" needs="admin" disabled={busy || !isValid} onClick={() => seen && confirm(seen)}>
            Trust and import
          </Button>
        </>
      }
    >
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          void read(target.files?.[0]);
          target.value = "";
        }}
      />
      {preview ? (
        <>
          <Preview preview={preview} />
          <div className="form">
            <Field label="Save it as">
              {(id) => (
                <input
                  id={id}
                  className="field"
                  spellCheck={false}
                  value={name ?? preview.name}
                  onChange={({ target }) => {
                    setNamed(preview);
                    setName(target.value);
                  }}
                />
              )}
            </Field>
          </div>
          {!preview.replaces && <p>It will be run in place of any repository’s factory of this name.</p>}
          {preview.replaces && (
            <Warning>
              {preview.replaces.source === "library"
                ? `It replaces version ${preview.replaces.version} of your ${preview.name}, which you can roll back to.`
                : `It will be run in place of the ${preview.replaces.source} factory ${preview.name}.`}
            </Warning>
          )}
        </>
      ) : (
        <textarea
          ref={focusFirst}
          className="field mono"
          rows={6}
          aria-label="Signed file"
          placeholder="Paste an exported factory, or drop its file here"
          spellCheck={false}
          value={data}
          onChange={({ target }) => take(target.value)}
          onDrop={(event) => {
            if (event.dataTransfer.files.length === 0) return;
            event.preventDefault();
            void read(event.dataTransfer.files[0]);
          }}
        />
      )}
      <ErrorPanel error={error ?? inspection.error} safe="Nothing has been imported." />
    </Sheet>
  );
}

function Preview({ preview: { keyid, signer, factory, commands, problems, text } }: { preview: ImportPreview }) {
  return (
    <div className="card">
      <Part title="Signer" note={<StateTag look={SIGNERS[signer]} />}>
        <p>
          <code className="key">{keyid}</code>
        </p>
        <p>{SIGNERS[signer].says}</p>
      </Part>
      <Grants factory={factory} commands={commands} />
      {problems.length > 0 && (
        <Part title={`${plural(problems.length, "problem")} on ${MACHINE}`}>
          <Problems problems={problems} />
        </Part>
      )}
      <Part>
        {factory.description && <p className="quote prose">{visible(factory.description)}</p>}
        <details>
          <summary className="sm t2">Its {plural(factory.steps.length, "step")} and their prompts, in full</summary>
          <pre className="block exact">
            <Visible text={text} />
          </pre>
        </details>
      </Part>
    </div>
  );
}
