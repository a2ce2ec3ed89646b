import type { PageKind } from "@contracts";
import { call } from "../host";
import { createEdits, Field, Saving, Select, takeFocus, useEditing } from "../kit";
import { replace } from "../state";
import { BLANK, type Form, readSpans } from "./form";
import { KINDS } from "./marks";
import type { Home } from "./places";
import { committed } from "./query";

export const useEdits = createEdits<Form>();

export function PageEditor({ home, saved }: { home: Home; saved?: Form }) {
  const editing = useEditing(useEdits, saved);
  const form = editing.edited ?? saved ?? BLANK;
  const edit = (change: Partial<Form>) =>
    editing.keep({ ...form, ...change, name: saved?.name ?? change.title ?? form.title });
  const { spans, unread } = readSpans(form.citations);
  const save = async (revision: number) => {
    const { title, kind, body } = form;
    const tags = form.tags.split(",").flatMap((tag) => tag.trim() || []);
    // Giving them again would read them afresh, and so clear a stale mark that nobody has looked into.
    const citations = form.citations === form.cited ? null : spans;
    const params = { workspace: home, name: form.page ?? title, title, kind, tags, body, citations };
    const { edits } = await committed(call("memory.save", params, { revision }), `Saved “${title}”`);
    if (!saved && edits[0]) replace({ screen: "page", home, name: edits[0].name });
  };
  const typed = (key: "title" | "tags" | "body" | "citations") => ({
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => edit({ [key]: target.value }),
  });
  // What Reeve measured or summed up is of a kind that nobody else writes.
  const kinds = (Object.entries(KINDS) as [PageKind, string][]).filter(
    ([kind]) => kind === saved?.kind || (kind !== "measured" && kind !== "summary"),
  );
  return (
    <section className="v" aria-label="Page editor">
      <div className="form">
        <Field label="Title">
          {(id) => <input id={id} ref={saved ? undefined : takeFocus} className="field" {...typed("title")} />}
        </Field>
        <Field label="Kind">
          {(id) => (
            <Select id={id} label="Kind" value={form.kind} options={kinds} onChange={(kind) => edit({ kind })} />
          )}
        </Field>
        <Field label="Tags" help="With commas between.">
          {(id) => <input id={id} className="field" {...typed("tags")} />}
        </Field>
        <Field label="Text" help="Markdown. [[Another page]] links to it.">
          {(id) => (
            <textarea id={id} ref={saved ? takeFocus : undefined} className="field mono" rows={14} {...typed("body")} />
          )}
        </Field>
        <Field
          label="Cites"
          help={
            unread ? (
              <span className="fail">“{unread}” needs a path and its lines, such as src/fare.py:12-18.</span>
            ) : (
              "One a line, such as src/fare.py:12-18. The page is marked stale when those lines change."
            )
          }
        >
          {(id) => (
            <textarea
              id={id}
              className="field mono"
              rows={3}
              spellCheck={false}
              aria-invalid={!!unread}
              {...typed("citations")}
            />
          )}
        </Field>
      </div>
      <Saving noun="page" editing={editing} ready={!unread && !!form.title.trim() && !!form.body.trim()} save={save} />
    </section>
  );
}
