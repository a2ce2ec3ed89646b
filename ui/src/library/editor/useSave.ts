import type { FactoryFile } from "@contracts";
import { useState } from "react";
import { call, toApiError } from "../../host";
import { hasUnread, useKeys } from "../../kit";
import { announce, replace, useAction } from "../../state";
import { baseOf, docOf, type Editor, nameOf, textOf } from "./useEditor";

export type Saving = ReturnType<typeof useSave>;

/** Saves to the library, and never over a version that this editor has not seen. */
export function useSave({ actions, changed }: Editor) {
  const { subject } = actions;
  const { run, busy, error, clear } = useAction();
  const [conflict, setConflict] = useState<{ theirs: FactoryFile; mine: string } | null>(null);

  /** `over` is the newer version that a person has agreed to replace. */
  const saveOver = (over?: number) =>
    run(async () => {
      const doc = actions.now();
      if (hasUnread(doc.factory)) {
        throw { code: "invalid_request", message: "A step's budget cannot be read.", hint: "Correct it or empty it." };
      }
      const text = await textOf(doc);
      const named = nameOf(doc, subject);
      const name = doc.factory?.name ?? (await call("factory.validate", { text, name: named })).factory?.name ?? named;
      const inPlace = subject.source === "library" && name === subject.name;
      const revision = over ?? (inPlace ? actions.store.getState().base.version : 0);
      let saved: FactoryFile;
      try {
        saved = await call("factory.save", { name, text, draft: subject.draft }, { revision });
      } catch (thrown) {
        if (!["revision_conflict", "already_exists"].includes(toApiError(thrown).code)) throw thrown;
        const theirs = await call("factory.get", { name, source: "library" }).catch(() => null);
        if (theirs) return setConflict({ theirs, mine: text });
        // It has been removed meanwhile, so there is nobody's work to lose.
        saved = await call("factory.save", { name, text, draft: subject.draft }, { revision: 0 });
      }
      announce(`Saved ${name} as version ${saved.summary.version}`);
      setConflict(null);
      const now = actions.now();
      const isSame = now.text === doc.text && (now.lead === "text" || now.factory === doc.factory);
      actions.rebase(baseOf(saved));
      if (isSame) actions.amend(docOf(baseOf(saved), now.selected));
      if (inPlace) return actions.persist();
      const next = { name, source: "library" as const };
      actions.moveTo(next);
      replace({ screen: "factory", ...next });
    });

  const save = () => {
    // A name is taken when its field is left.
    const focused = document.activeElement;
    if (focused instanceof HTMLInputElement) {
      focused.blur();
      focused.focus();
    }
    if (subject.source !== "library" || actions.isChanged()) void saveOver();
  };
  useKeys({ "mod+s": save });
  const wanted = !busy && (changed || subject.source !== "library");
  return { save, saveOver, wanted, busy, error, clear, conflict, dismiss: () => setConflict(null) };
}
