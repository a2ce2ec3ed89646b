import { useState } from "react";
import { Button, ErrorPanel, Page } from "../../kit";
import { useQuery, useWorkspace } from "../../state";
import { LIBRARY } from "../routes";
import { type Base, type Subject, type Unsaved, unsavedOf } from "../unsaved";
import { starter } from "./edits";
import { baseOf, docOf } from "./useEditor";
import { Workbench } from "./Workbench";
import "../library.css";
import "./editor.css";

/** Finds what to edit: unsaved changes if there are any, and otherwise the file, the draft or a new factory. */
export function EditorScreen({ subject }: { subject: Subject }) {
  const { name, source, draft } = subject;
  const workspace = useWorkspace()?.id;
  const [opened, setOpened] = useState<Unsaved | null>(() => unsavedOf(subject));
  const file = useQuery("factory.get", !opened && source ? { name, source, workspace } : null);
  const drafts = useQuery("factory.drafts", !opened && draft ? {} : null);
  if (opened) return <Workbench opened={opened} />;

  const proposed = drafts.data?.find(({ operation }) => operation === draft);
  const base: Base | undefined =
    source || draft
      ? (file.data && baseOf(file.data)) || (proposed && { text: proposed.text, factory: proposed.factory, version: 0 })
      : { text: "", factory: starter(name), version: 0 };
  if (base?.factory && !base.text) {
    setOpened({ subject, base, doc: { lead: "graph", text: "", factory: base.factory, selected: null } });
  } else if (base) setOpened({ subject, base, doc: docOf(base) });
  const dropped =
    drafts.data && !proposed
      ? { code: "not_found" as const, message: "This draft has been saved or discarded.", hint: null }
      : null;
  return (
    <Page title={name} parent={LIBRARY}>
      <div className="padded">
        <ErrorPanel error={file.error ?? drafts.error ?? dropped}>
          <Button onClick={draft ? drafts.reload : file.reload}>Try again</Button>
        </ErrorPanel>
      </div>
    </Page>
  );
}
