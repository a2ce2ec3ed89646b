import type { Operation } from "@contracts";
import { useState } from "react";
import { flushSync } from "react-dom";
import { call } from "../host";
import { Button, Confirm, clock, Hint, Icon, Part, plural, showInspector, visible } from "../kit";
import { announce, isActive } from "../state";

const SHOWN = 6;

export async function rewind(operation: string, checkpoint: number) {
  await call("operation.rewind", { operation, checkpoint });
  announce(
    checkpoint > 0 ? `Its files are those of checkpoint ${checkpoint}` : "Its files are as they were at the start",
  );
}

const canRewind = ({ status, archived }: Operation) => status !== "landed" && status !== "landing" && !archived;

/** While a rewind is the last thing that happened to the files: the checkpoint from just before it. */
export function undoOf(operation: Operation): number | null {
  const [last, before] = operation.changes[0]?.checkpoints.toReversed() ?? [];
  const rewound = last && last.rewound_to !== null && canRewind(operation);
  return rewound && before && (operation.instances.at(-1)?.started_at ?? 0) < last.at ? before.number : null;
}

/** Takes the keyboard to the list, wherever the inspector is. */
export function chooseCheckpoint() {
  flushSync(() => showInspector(true));
  document.querySelector<HTMLElement>(".checkpoints .btn")?.focus();
}

export function Checkpoints({ operation }: { operation: Operation }) {
  const [asked, ask] = useState<number | null>(null);
  const [all, showAll] = useState(false);
  const checkpoints = operation.changes[0]?.checkpoints.toReversed() ?? [];
  if (checkpoints.length === 0) return null;
  const start = { number: 0, at: operation.created_at, left_out: [], rewound_to: null };
  const rows = [...(all ? checkpoints : checkpoints.slice(0, SHOWN)), start];
  const active = isActive(operation.status);
  return (
    <Part title="Checkpoints" note={canRewind(operation) && <Hint chord="r" />}>
      <ul className="checkpoints sm" aria-label="Checkpoints">
        {rows.map(({ number, at, left_out, rewound_to }, place) => {
          const name = number > 0 ? `checkpoint ${number}` : "the start";
          return (
            <li key={number}>
              <div className="h tight">
                <Icon name={rewound_to === null ? "checkpoint" : "loop"} tone="t3" />
                <b>{number || "Start"}</b>
                <code className="xs t3">{clock(at)}</code>
                {rewound_to !== null && <span className="cut t3">as {rewound_to || "the start"}</span>}
                {left_out.length > 0 && (
                  <span className="cut attention" title={visible(left_out.join("\n"))}>
                    {plural(left_out.length, "file")} left out
                  </span>
                )}
                {place === 0 && operation.status === "review" ? (
                  <span className="end t3">In review</span>
                ) : (
                  canRewind(operation) && (
                    <Button
                      variant="quiet"
                      className="end"
                      aria-label={`Rewind to ${name}`}
                      needs="control"
                      disabled={!!operation.chore}
                      onClick={() => ask(number)}
                    >
                      Rewind
                    </Button>
                  )
                )}
              </div>
              {asked === number && (
                <Confirm
                  boxed
                  says={`Rewind the files to ${name}? ${active ? "The agent is stopped. " : ""}What is there now is kept as a checkpoint, so you can undo it.`}
                  yes="Rewind files"
                  no="Keep them"
                  act={() => rewind(operation.id, number)}
                  onClose={() => ask(null)}
                />
              )}
            </li>
          );
        })}
      </ul>
      {checkpoints.length > SHOWN && (
        <Button variant="quiet" onClick={() => showAll(!all)}>
          {all ? "Show the latest" : `Show all ${checkpoints.length}`}
        </Button>
      )}
    </Part>
  );
}
