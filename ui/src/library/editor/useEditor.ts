import type { Factory, FactoryFile } from "@contracts";
import { useEffect, useMemo, useState } from "react";
import { createStore, useStore } from "zustand";
import { call } from "../../host";
import { report, useQuery } from "../../state";
import { type Base, type Doc, forget, keep, type Subject, type Unsaved } from "../unsaved";
import { type Edit, MAX_STEPS } from "./edits";
import { begin, type History, record, redo, undo } from "./history";

const KEPT_AFTER_MS = 400;

export const baseOf = ({ text, factory, summary }: FactoryFile): Base => ({ text, factory, version: summary.version });

export const docOf = ({ text, factory }: Base, selected: string | null = null): Doc => ({
  lead: "text",
  text,
  factory,
  selected,
});

/** Whether it differs from what it began as. */
const differs = (base: Base, doc: Doc) =>
  doc.text !== base.text || (doc.lead === "graph" && JSON.stringify(doc.factory) !== JSON.stringify(base.factory));

export const nameOf = (doc: Doc, subject: Subject) =>
  doc.factory?.name ?? (doc.lead === "text" ? doc.name : undefined) ?? subject.name;

export const textOf = async (doc: Doc) =>
  doc.lead === "text" ? doc.text : call("factory.render", { factory: doc.factory, base: doc.text });

type State = { base: Base; history: History<Doc>; closed: boolean };

function open({ subject, base, doc }: Unsaved) {
  // Keys can come faster than renders, so every action reads the store and not what was drawn.
  const store = createStore<State>(() => ({ base, history: begin(doc), closed: false }));
  const now = () => store.getState().history.present;
  const step = (next: (history: History<Doc>) => History<Doc>) =>
    store.setState(({ history }) => ({ history: next(history) }));
  const put = (doc: Doc, into?: string) => step((was) => record(was, doc, into ? { into, at: Date.now() } : undefined));
  const amend = (present: Doc) => step((was) => ({ ...was, present }));
  return {
    store,
    subject,
    now,
    put,
    amend,
    undo: () => step(undo),
    redo: () => step(redo),
    select: (selected: string | null) => amend({ ...now(), selected }),
    write: (text: string) => put({ ...now(), lead: "text", text, factory: null, name: nameOf(now(), subject) }, "TOML"),
    /** `into` names the field that is being typed in. */
    edit(change: (edit: Edit) => Edit | Factory, into?: string) {
      const { factory, selected, text } = now();
      if (!factory) return;
      const made = change({ factory, selected });
      const next = "factory" in made ? made : { factory: made, selected };
      if (next.factory.steps.length > Math.max(MAX_STEPS, factory.steps.length)) {
        const hint = "Remove a step, or split the work between two factories.";
        report({ code: "limit_reached", message: `A factory can have ${MAX_STEPS} steps.`, hint });
      } else if (next.factory !== factory) put({ lead: "graph", text, ...next }, into);
    },
    /** After a save, or once a newer version has been seen. */
    rebase: (base: Base) => store.setState({ base }),
    /** Nothing of it is kept from here on. */
    close() {
      store.setState({ closed: true });
      forget(subject);
    },
    /** It has been saved under another name or source, where its editor opens next. */
    moveTo(next: Subject) {
      store.setState({ closed: true });
      forget(subject);
      keep({ subject: next, base: store.getState().base, doc: now() });
    },
    isChanged: () => differs(store.getState().base, now()),
    persist() {
      const { base, history, closed } = store.getState();
      if (closed) return;
      try {
        if (differs(base, history.present)) keep({ subject, base, doc: history.present });
        else forget(subject);
      } catch (thrown) {
        report(thrown);
      }
    },
  };
}

export type Actions = ReturnType<typeof open>;
export type Editor = ReturnType<typeof useEditor>;

/** One factory being edited, with what the supervisor says of it. */
export function useEditor(opened: Unsaved) {
  const [actions] = useState(() => open(opened));
  const { base, history } = useStore(actions.store);
  const doc = history.present;

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    actions.persist();
    const stop = actions.store.subscribe(() => {
      clearTimeout(timer);
      timer = setTimeout(actions.persist, KEPT_AFTER_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
      actions.persist();
    };
  }, [actions]);

  const question =
    doc.lead === "text" ? { text: doc.text, name: doc.name ?? opened.subject.name } : { factory: doc.factory };
  const validation = useQuery("factory.validate", question);
  const parsed = validation.data?.factory;
  useEffect(() => {
    const present = actions.now();
    if (parsed && !present.factory && present.text === doc.text) actions.amend({ ...present, factory: parsed });
  }, [actions, parsed, doc]);

  return {
    actions,
    base,
    doc,
    canUndo: history.past.length > 0,
    canRedo: history.future.length > 0,
    changed: useMemo(() => differs(base, doc), [base, doc.text, doc.lead, doc.factory]),
    /** The last that are known, so that nothing flickers while the next are on their way. */
    problems: validation.latest?.problems,
    /** The text is no factory. */
    unreadable: !doc.factory && validation.data?.factory === null,
    error: validation.error,
  };
}
