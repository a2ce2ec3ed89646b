import type { Gauge } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { AmountInput, Button, ErrorPanel, onKeys } from "../kit";
import { announce, useAction } from "../state";
import { spendChanged } from "../state/spend";
import { inWords } from "./words";

type Props = { gauge: Gauge; first?: number; send: (limit: number) => Promise<unknown>; onClose: () => void };

const selectAll = (field: HTMLInputElement | null) => {
  field?.focus();
  field?.select();
};

/** Takes a new limit, in place. */
export function Raise({ gauge: { scope, measure, limit: now }, first = now * 2, send, onClose }: Props) {
  const [limit, setLimit] = useState<number | null>(first);
  const { run, busy, error } = useAction();
  const submit = async () => {
    if (!limit || !(await run(() => send(limit)))) return;
    announce(`The limit is now ${inWords(measure, limit)}`);
    spendChanged();
    onClose();
  };
  return (
    <div className="v">
      <div className="h wrap right">
        <span className="sm t2">New limit{["day", "workspace", "team"].includes(scope) ? ", until midnight" : ""}</span>
        <AmountInput
          ref={selectAll}
          required
          aria-label="New limit"
          measure={measure}
          value={limit}
          onChange={setLimit}
          onKeyDown={onKeys({ enter: submit, "mod+enter": submit, escape: onClose })}
        />
        <Button variant="quiet" hint="escape" onClick={onClose}>
          Back
        </Button>
        <Button hint="enter" needs="decide" disabled={busy || !limit} onClick={submit}>
          Set limit
        </Button>
      </div>
      <ErrorPanel error={error} />
    </div>
  );
}

/** Before the limit is reached. */
export const raiseAhead =
  (operation: string, { scope, measure }: Gauge) =>
  (limit: number) =>
    call("operation.raise", { operation, cap: { scope, measure, limit } });
