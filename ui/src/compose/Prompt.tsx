import { type ClipboardEvent, type ReactNode, type RefObject, useId, useLayoutEffect, useRef, useState } from "react";
import { Button, ErrorPanel, onKeys, Path, visible } from "../kit";
import type { Bindings } from "../kit/keys";
import { useAction, useQuery } from "../state";
import { attach, editDraft, pastedImages, useDraft } from "./draft";
import { mentionAt, mentionOf } from "./mention";
import "./compose.css";

type Props = {
  field: RefObject<HTMLTextAreaElement | null>;
  draft: string;
  label: string;
  placeholder: string;
  /** Where @ looks for files. */
  files: { workspace: string; operation?: string };
  keys: Bindings;
  className: string;
  /** The controls after the text. They are told to wait while a file is being attached. */
  children: (attaching: boolean) => ReactNode;
};

const MATCHES_SHOWN = 8;

/** A field for words to an agent, with @ to mention a file, and pasted, dropped or chosen attachments. */
export function Prompt({ field, draft, label, placeholder, files, keys, className, children }: Props) {
  const { text, attachments } = useDraft(draft);
  const [caret, setCaret] = useState<number | null>(null);
  const [active, setActive] = useState(0);
  const mention = caret === null ? null : mentionAt(text, caret);
  const matches =
    useQuery("workspace.files", mention && { ...files, query: mention.query }).latest?.slice(0, MATCHES_SHOWN) ?? [];
  const upload = useAction();
  const picker = useRef<HTMLInputElement>(null);
  const list = useId();

  useLayoutEffect(() => {
    const area = field.current;
    if (!area) return;
    area.style.height = "";
    if (text) area.style.height = `${area.scrollHeight}px`;
  }, [field, text]);

  const add = (read: () => Promise<File[]> | File[]) =>
    upload.run(async () => {
      for (const file of await read()) await attach(draft, file);
    });
  const paste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    const pasted = [...files];
    if (pasted.length === 0 && types.includes("text/plain")) return;
    event.preventDefault();
    void add(() => (pasted.length > 0 ? pasted : pastedImages()));
  };
  const choose = (path: string | undefined) => {
    const area = field.current;
    if (!area || !mention || caret === null || path === undefined) return;
    area.setRangeText(mentionOf(path), mention.from, caret, "end");
    editDraft(draft, { text: area.value });
    setCaret(null);
  };
  const listKeys = matches.length > 0 && {
    arrowdown: () => setActive((active + 1) % matches.length),
    arrowup: () => setActive((active + matches.length - 1) % matches.length),
    enter: () => choose(matches[active]),
    tab: () => choose(matches[active]),
    escape: () => setCaret(null),
  };

  return (
    <div className={`prompt ${className} ${text || attachments.length > 0 ? "filled" : ""}`}>
      <textarea
        ref={field}
        rows={1}
        aria-label={label}
        placeholder={placeholder}
        aria-autocomplete="list"
        aria-controls={listKeys ? list : undefined}
        aria-activedescendant={listKeys ? `${list}-${active}` : undefined}
        value={text}
        onChange={({ target }) => {
          editDraft(draft, { text: target.value });
          setCaret(target.selectionStart);
          setActive(0);
        }}
        onSelect={({ currentTarget }) => setCaret((was) => was && currentTarget.selectionStart)}
        onBlur={() => setCaret(null)}
        onKeyDown={onKeys({ ...(upload.busy ? {} : keys), ...listKeys })}
        onPaste={paste}
        onDrop={(event) => {
          const dropped = [...event.dataTransfer.files];
          if (dropped.length === 0) return;
          event.preventDefault();
          void add(() => dropped);
        }}
      />
      {listKeys && (
        <div id={list} className="mentions" role="listbox" aria-label="Files">
          {matches.map((path, at) => (
            <div
              key={path}
              id={`${list}-${at}`}
              className="h"
              role="option"
              tabIndex={-1}
              aria-selected={at === active}
              onMouseDown={(event) => {
                event.preventDefault(); // The caret stays in the field.
                choose(path);
              }}
            >
              <Path path={path} />
            </div>
          ))}
        </div>
      )}
      {attachments.length > 0 && (
        <ul className="attached h tight wrap" aria-label="Attachments">
          {attachments.map((each) => (
            <li key={each.artifact} className="tag">
              <span className="cut">{visible(each.name)}</span>
              <Button
                variant="quiet"
                icon="close"
                label={`Remove ${each.name}`}
                onClick={() => editDraft(draft, { attachments: attachments.filter((other) => other !== each) })}
              />
            </li>
          ))}
        </ul>
      )}
      <ErrorPanel error={upload.error} onDismiss={upload.clear} />
      <div className="prompt-controls h wrap">
        <Button
          variant="quiet"
          icon="clip"
          label="Attach files"
          needs="control"
          disabled={upload.busy}
          onClick={() => picker.current?.click()}
        />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            const chosen = [...(target.files ?? [])];
            target.value = "";
            void add(() => chosen);
          }}
        />
        {children(upload.busy)}
      </div>
    </div>
  );
}
