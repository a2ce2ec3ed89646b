import type { Factory, Problem, StepKind } from "@contracts";
import { type PointerEvent, type RefObject, useEffect, useMemo, useState } from "react";
import { Button, chordLabel } from "../../kit";
import type { Box } from "../graph/drawing";
import { FactoryGraph, stepAt } from "../graph/FactoryGraph";
import { KINDS } from "../kinds";
import { statesOf } from "../Problems";
import { add, connect, type Way } from "./edits";
import type { Actions } from "./useEditor";

/** In the order of their keys, from 1. */
export const ADDED: StepKind[] = ["agent", "command", "gate", "human", "parallel"];

const ZOOMS = [0.25, 0.5, 0.75, 1, 1.25, 1.5];

export type ListProps = {
  factory: Factory;
  problems: Problem[] | undefined;
  selected: string | null;
  actions: Actions;
  ref: RefObject<HTMLDivElement | null>;
  onOpen: () => void;
};

export function AddBar({ actions }: { actions: Actions }) {
  return (
    <fieldset className="h bench-tools" aria-label="Add a step">
      <span className="sm t3 roomy">Add</span>
      {ADDED.map((kind, at) => (
        <Button
          key={kind}
          variant="quiet"
          icon={KINDS[kind].icon}
          hint={`${at + 1}`}
          onClick={() => actions.edit((edit) => add(edit, kind))}
        >
          {KINDS[kind].word}
        </Button>
      ))}
    </fieldset>
  );
}

export function Canvas({
  factory,
  problems,
  selected,
  actions,
  ref,
  onOpen,
  onPick,
}: ListProps & { onPick: (way: Way) => void }) {
  const [zoom, setZoom] = useState(1);
  useEffect(() => ref.current?.focus(), [ref]);
  const fit = () => {
    const [graph, room] = [ref.current, ref.current?.firstElementChild];
    if (!graph || !room) return;
    const share = zoom * Math.min(graph.clientWidth / room.clientWidth, graph.clientHeight / room.clientHeight);
    setZoom(Math.min(1, Math.max(ZOOMS[0] ?? 1, Math.floor(share * 100) / 100)));
  };
  const [closer, further] = [ZOOMS.find((each) => each > zoom), ZOOMS.findLast((each) => each < zoom)];
  const join = (way: Way, to: string) =>
    actions.edit(({ factory, selected }) => (selected === null ? factory : connect(factory, selected, way, to)));
  return (
    <>
      <div className="h bench-bar">
        <AddBar actions={actions} />
        <fieldset className="h end bench-tools" aria-label="Zoom">
          <Button
            variant="quiet"
            icon="minus"
            label="Zoom out"
            keys="-"
            disabled={!further}
            onClick={() => setZoom(further ?? zoom)}
          />
          <code className="xs t2 zoom roomy">{Math.round(zoom * 100)}%</code>
          <Button
            variant="quiet"
            icon="plus"
            label="Zoom in"
            keys="="
            disabled={!closer}
            onClick={() => setZoom(closer ?? zoom)}
          />
          <Button variant="quiet" icon="fit" label="Zoom to fit" keys="0" onClick={fit} />
        </fieldset>
      </div>
      <FactoryGraph
        ref={ref}
        label="Steps"
        factory={factory}
        states={useMemo(() => statesOf(problems), [problems])}
        selected={selected}
        zoom={zoom}
        onSelect={actions.select}
        onOpen={onOpen}
        handles={(box) =>
          PORTS.map((port) => <Port key={port.way} {...port} box={box} zoom={zoom} onPick={onPick} onJoin={join} />)
        }
      />
    </>
  );
}

/** `at` is the place on the step's edge, as shares of its width and height. */
const PORTS = [
  { way: "success", chord: "c", says: "On success", at: [0.5, 1] },
  { way: "failure", chord: "f", says: "On failure", at: [1, 0.7] },
  { way: "loop", chord: "l", says: "Loop on failure", at: [0, 0.3] },
] as const;

/** Let go this near, it was a click. */
const CLICK_REACH = 12;

type PortProps = (typeof PORTS)[number] & {
  box: Box;
  zoom: number;
  onPick: (way: Way) => void;
  onJoin: (way: Way, to: string) => void;
};

/** For a pointer: drag it to a step, or click it for the list that its key opens. */
function Port({ way, chord, says, at, box, zoom, onPick, onJoin }: PortProps) {
  const [drag, setDrag] = useState<{ x: number; y: number } | null>(null);
  const offset = ({ currentTarget, clientX, clientY }: PointerEvent) => {
    const { x, y, width, height } = currentTarget.getBoundingClientRect();
    return { x: (clientX - x - width / 2) / zoom, y: (clientY - y - height / 2) / zoom };
  };
  return (
    <span
      className="graph-port"
      style={{ left: box.x + at[0] * box.width, top: box.y + at[1] * box.height }}
      title={`${says}: drag to a step (${chordLabel(chord)})`}
      data-port={way}
      aria-hidden
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        setDrag(offset(event));
      }}
      onPointerMove={(event) => drag && setDrag(offset(event))}
      onPointerCancel={() => setDrag(null)}
      onPointerUp={(event) => {
        const to = stepAt(document.elementFromPoint(event.clientX, event.clientY));
        const { x, y } = offset(event);
        setDrag(null);
        if (to) onJoin(way, to);
        else if (Math.hypot(x, y) < CLICK_REACH) onPick(way);
      }}
      onClick={(event) => event.stopPropagation()}
    >
      {drag && <i style={{ width: Math.hypot(drag.x, drag.y), rotate: `${Math.atan2(drag.y, drag.x)}rad` }} />}
    </span>
  );
}
