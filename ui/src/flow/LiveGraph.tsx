import type { Factory, Flow, Operation } from "@contracts";
import { useShallow } from "zustand/react/shallow";
import { edgesTaken, FactoryGraph, type StepState } from "../library/graph/FactoryGraph";
import { useStore } from "../state";
import { showInRun } from "./view";
import { costOfVisits, lookOfVisit } from "./visits";
import { actorOf } from "./words";

type Props = { operation: Operation; flow: Flow; factory: Factory; selected: string | undefined };

/** The factory, with where the run and its branches have been and are. */
export function LiveGraph({ operation, flow, factory, selected }: Props) {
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
    <FactoryGraph
      factory={factory}
      label={`The factory ${flow.factory}`}
      states={states}
      taken={runs.flatMap((run) => edgesTaken(run.flow?.visits ?? []))}
      selected={selected}
      onSelect={(step) => showInRun(operation.id, { pick: step === null ? null : { step } })}
    />
  );
}
