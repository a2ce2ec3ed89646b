import type { FactorySummary } from "@contracts";
import { useState } from "react";
import { copyText } from "../host";
import { Button, ErrorPanel, Facts } from "../kit";
import { useAction, useQuery, useWorkspace } from "../state";
import { Sheet } from "./Sheet";

export function ExportDialog({
  summary: { name, shadowed },
  onClose,
}: {
  summary: FactorySummary;
  onClose: () => void;
}) {
  const { data, error } = useQuery("factory.export", { name, workspace: useWorkspace()?.id });
  const copying = useAction();
  const [copied, setCopied] = useState(false);
  const copy = () => copying.run(() => copyText(data?.data ?? "").then(() => setCopied(true)));
  return (
    <Sheet
      title={`Export ${name}`}
      cancel="Close"
      onClose={onClose}
      onSubmit={!!data && copy}
      buttons={
        <Button variant="primary" icon={copied ? "tick" : "copy"} hint="mod+enter" disabled={!data} onClick={copy}>
          Copy the signed file
        </Button>
      }
    >
      <p className="sm t2">
        {shadowed && "This is the factory that runs under that name, not the shadowed one. "}
        Whoever imports it sees your key, its commands and its permissions first. Tell them the key by another way, so
        that they can compare it.
      </p>
      <Facts
        facts={{
          "Your key": <code className="key">{data?.keyid}</code>,
          "As a file": <code>reeve factory export {name}</code>,
        }}
      />
      <textarea className="field mono" rows={6} readOnly aria-label="Signed file" value={data?.data ?? ""} />
      <span className="unseen" role="status">
        {copied && "Copied the signed file"}
      </span>
      <ErrorPanel error={error ?? copying.error} />
    </Sheet>
  );
}
