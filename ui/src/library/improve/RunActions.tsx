import type { Operation } from "@contracts";
import { showInRun, useRunView } from "../../flow/view";
import { Button } from "../../kit";
import { LabelDialog } from "./Label";
import { ProposeDialog } from "./Propose";

/** What can be learned from a run. */
export function ImproveRun({ operation }: { operation: Operation }) {
  const setOpen = (asking: "propose" | "label") => showInRun(operation.id, { asking });
  return (
    <>
      <Button needs="admin" onClick={() => setOpen("propose")}>
        Propose an improvement
      </Button>
      <Button needs="decide" onClick={() => setOpen("label")}>
        Label this run
      </Button>
    </>
  );
}

/** Apart from the buttons, since the palette opens them too. */
export function ImproveDialogs({ operation }: { operation: Operation }) {
  const open = useRunView(operation.id).asking;
  const close = () => showInRun(operation.id, { asking: null });
  return (
    <>
      {open === "propose" && <ProposeDialog workspace={operation.workspace} run={operation} onClose={close} />}
      {open === "label" && <LabelDialog workspace={operation.workspace} operation={operation.id} onClose={close} />}
    </>
  );
}
