import type { Operation } from "@contracts";
import { useState } from "react";
import { Button } from "../../kit";
import { LabelDialog } from "./Label";
import { ProposeDialog } from "./Propose";

/** What can be learned from a run: two buttons, with their dialogs. */
export function ImproveRun({ operation }: { operation: Operation }) {
  const [open, setOpen] = useState<"propose" | "label" | null>(null);
  const close = () => setOpen(null);
  return (
    <>
      <Button needs="admin" onClick={() => setOpen("propose")}>
        Propose an improvement
      </Button>
      <Button needs="decide" onClick={() => setOpen("label")}>
        Label this run
      </Button>
      {open === "propose" && <ProposeDialog workspace={operation.workspace} run={operation} onClose={close} />}
      {open === "label" && <LabelDialog workspace={operation.workspace} operation={operation.id} onClose={close} />}
    </>
  );
}
