import type { Factory, Flow, Operation } from "@contracts";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { draw } from "../library/graph/drawing";
import { edgesTaken, FactoryGraph, type StepState } from "../library/graph/FactoryGraph";
import { layOut } from "../library/graph/layout";
import { useStore } from "../state";
import { showInRun } from "./view";
import { costOfVisits, lookOfVisit } from "./visits";
import { actorOf } from "./words";

type Props = { operation: Operation; flow: Flow; factory: Factory; selected: string | undefined };

/** Any smaller and its words cannot be read, so it scrolls instead. */
const LEAST_ZOOM = 0.75;
const SCROLLING_ZOOM = 0.9;
const SCROLLBAR_PX = 10;

function useFit(factory: Factory) {
  const box = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const { width } = useMemo(() => draw(layOut(factory)), [factory]);
  useLayoutEffect(() => {
    const measure = () => setRoom(box.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    measure();
    return () => observer.disconnect();
  }, []);
  const fit = Math.min(1, (room - SCROLLBAR_PX) / width);
  return { box, zoom: fit < LEAST_ZOOM ? SCROLLING_ZOOM : fit };
}

/** The factory, with where the run and its branches have been and are. */
export function LiveGraph({ operation, flow, factory, selected }: Props) {
  const { box, zoom } = useFit(factory);
  const ids = flow.visits.flatMap(({ branches }) => branches);
  const branches = useStore(useShallow(({ operations }) => ids.flatMap((id) => operations.get(id) ?? [])));
  const runs = [operation, ...branches];
  const states = new Map<string, StepState>();
  const visited = runs.flatMap((run) => (run.flow?.visits ?? []).map((visit) => ({ run, visit })));
  for (const { id } of factory.steps) {
    const all = visited.filter(({ visit }) => visit.step === id);
    // Of several branches at one step, the one that is still there speaks for it.
    const shown = all.findLast(({ visit }) => !visit.outcome) ?? all.at(-1);
    if (!shown) continue;
    const { run, visit } = shown;
    const cost =
      run === operation &&
      costOfVisits(
        run,
        all.map((each) => each.visit),
      );
    const parts = [
      visit.role && actorOf(visit),
      visit.profile,
      all.length > 1 && `×${all.length}`,
      cost !== "unknown" && cost,
    ];
    states.set(id, { look: lookOfVisit(run, visit), note: visit.role ? parts.filter(Boolean).join(", ") : undefined });
  }
  return (
    <div ref={box} className="live-graph">
      <FactoryGraph
        zoom={zoom}
        factory={factory}
        label={`The factory ${flow.factory}`}
        states={states}
        taken={runs.flatMap((run) => edgesTaken(run.flow?.visits ?? []))}
        selected={selected}
        onSelect={(step) => showInRun(operation.id, { pick: step === null ? null : { step } })}
      />
    </div>
  );
}
