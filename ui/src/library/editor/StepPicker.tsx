import type { Factory, FactoryStep } from "@contracts";
import { useState } from "react";
import { visible } from "../../kit";
import { type Entry, Group, Menu, matching } from "../../kit/Menu";
import { KINDS, summaryOf } from "../kinds";
import { addOnto, connect, type Way } from "./edits";
import type { Actions } from "./useEditor";

const SHOWN = 12;

const ASKS = {
  find: () => "Go to a step",
  success: (id: string) => `When ${id} succeeds, go to`,
  failure: (id: string) => `When ${id} fails, go to`,
  loop: (id: string) => `When ${id} fails, loop to`,
  branch: (id: string) => `Add or remove a branch of ${id}`,
};

export const NOWHERE = { success: "End with success", failure: "End with failure", loop: "No loop" };

/** A person’s question is too long to stand beside a name. */
const noteOf = (factory: Factory, step: FactoryStep) =>
  step.kind === "human" ? KINDS.human.word : visible(summaryOf(factory, step));

type Props = {
  factory: Factory;
  step: FactoryStep | undefined;
  way: Way | "find";
  actions: Actions;
  onClose: () => void;
};

/** Chooses a step by typing its name: to go to it, or as the far end of an edge. */
export function StepPicker({ factory, step, way, actions, onClose }: Props) {
  const [search, setSearch] = useState("");
  const from = step?.id ?? "";
  const choose = (to: string | null) =>
    way === "find" ? actions.select(to) : actions.edit(({ factory }) => connect(factory, from, way, to));
  const isBranch = (id: string) => way === "branch" && step?.branches.includes(id);
  const steps = factory.steps
    // Only a loop can lead to the step that it leaves.
    .filter(({ id }) => id !== from || way === "loop" || way === "find")
    .map(
      (each): Entry => ({
        label: visible(each.id),
        icon: isBranch(each.id) ? "tick" : KINDS[each.kind].icon,
        note: isBranch(each.id) ? "A branch: choose it to take it out" : noteOf(factory, each),
        act: () => choose(each.id),
      }),
    );
  const isExact = ({ label }: Entry) => Number(label === search.trim());
  const found = matching(steps, search).sort((a, b) => isExact(b) - isExact(a));
  const others: Entry[] = [];
  if (way !== "find" && way !== "branch") others.push({ label: NOWHERE[way], icon: "close", act: () => choose(null) });
  if (way !== "find" && way !== "success") {
    others.push({
      label: "A new step",
      icon: "plus",
      act: () => actions.edit(({ factory }) => addOnto(factory, from, way)),
    });
  }
  const groups = [
    <Group
      key="steps"
      heading={found.length > SHOWN ? `${SHOWN} of ${found.length} steps` : "Steps"}
      entries={found.slice(0, SHOWN)}
      onClose={onClose}
    />,
    <Group
      key="others"
      heading={way === "branch" ? "Add" : "Or"}
      entries={matching(others, search)}
      onClose={onClose}
    />,
  ];
  return (
    <Menu label={ASKS[way](visible(from))} search={search} onSearch={setSearch} onClose={onClose}>
      {way === "branch" ? groups.toReversed() : groups}
    </Menu>
  );
}
