// Every edit of a factory, as a pure function. None leaves an edge pointing at nothing; the supervisor judges the rest.

import type { Factory, FactoryStep, Role, StepKind } from "@contracts";
import { ownersOf } from "../graph/layout";
import { USUAL_TOOLS } from "../kinds";

/** A factory, and the step that is selected in it. */
export type Edit = { factory: Factory; selected: string | null };

export type Way = "success" | "failure" | "loop" | "branch";

export const MAX_STEPS = 256;
/** With a number after it, it is still short enough for a name. */
const MAX_STEM = 44;
const USUAL_LOOPS = 2;

const blank = (id: string, kind: StepKind): FactoryStep => ({
  id,
  kind,
  role: null,
  prompt: "",
  tools: null,
  approve: false,
  sets_criteria: false,
  expect_failure: false,
  budget: {},
  run: null,
  branches: [],
  for_each_task: false,
  join: "all",
  quorum: null,
  on_success: null,
  on_loop: null,
  on_failure: null,
});

/** `wanted`, or that with the first number that no other has. */
export function freeName(wanted: string, taken: string[]): string {
  const stem = wanted.replace(/-\d+$/, "").slice(0, MAX_STEM);
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${stem}-${number}`;
  return name;
}

export const stepOf = ({ steps }: Factory, id: string | null) => steps.find((step) => step.id === id);

const idsOf = ({ steps }: Factory) => steps.map(({ id }) => id);

export function starter(name: string): Factory {
  const factory = addRole({ name, description: "", roles: [], steps: [] });
  const build = { ...blank("build", "agent"), role: "builder", prompt: "Make the change.", on_success: "check" };
  const check = { ...blank("check", "gate"), on_loop: { to: "build", max: USUAL_LOOPS } };
  return { ...factory, steps: [build, check] };
}

export const change = (factory: Factory, id: string, fields: Partial<FactoryStep>): Factory => ({
  ...factory,
  steps: factory.steps.map((step) => (step.id === id ? { ...step, ...fields } : step)),
});

/** Points the edges of these kinds that lead to `from` at `to` instead, or with null takes them away. */
function redirect(steps: FactoryStep[], from: string, to: string | null, ways: Way[]): FactoryStep[] {
  const follow = (way: Way, id: string | null) => (id === from && ways.includes(way) ? to : id);
  return steps.map((step) => {
    const loopsTo = step.on_loop && follow("loop", step.on_loop.to);
    return {
      ...step,
      on_success: follow("success", step.on_success),
      on_failure: follow("failure", step.on_failure),
      on_loop: step.on_loop && loopsTo !== null ? { ...step.on_loop, to: loopsTo } : null,
      branches: step.branches.flatMap((id) => follow("branch", id) ?? []),
    };
  });
}

const EVERY_WAY: Way[] = ["success", "failure", "loop", "branch"];

/** The last step on the path of success. */
function lastOf(factory: Factory): FactoryStep | undefined {
  const path = new Set(factory.steps.slice(0, 1));
  for (const step of path) {
    const next = stepOf(factory, step.on_success);
    if (next) path.add(next);
  }
  return [...path].at(-1);
}

function insert(factory: Factory, before: FactoryStep | undefined, step: FactoryStep): Edit {
  const steps = factory.steps.flatMap((each) =>
    each === before
      ? [
          { ...each, on_success: step.id },
          { ...step, on_success: each.on_success },
        ]
      : each,
  );
  return { factory: { ...factory, steps: before ? steps : [step] }, selected: step.id };
}

/** Gives a step another kind, and keeps only its name and its edges. An agent gets a role. */
export function setKind(factory: Factory, id: string, kind: StepKind): Factory {
  const cast = kind === "agent" && factory.roles.length === 0 ? addRole(factory) : factory;
  const builder = cast.roles.find(({ tools }) => tools.includes("edit")) ?? cast.roles[0];
  const { on_success, on_failure, on_loop } = stepOf(factory, id) ?? blank(id, kind);
  const role = kind === "agent" ? (builder?.name ?? null) : null;
  return change(cast, id, { ...blank(id, kind), role, on_success, on_failure, on_loop });
}

/** Puts a new step after the selected one, or at the end. A parallel step comes with two branches. */
export function add({ factory, selected }: Edit, kind: StepKind): Edit {
  const id = freeName(kind, idsOf(factory));
  const placed = insert(factory, stepOf(factory, selected) ?? lastOf(factory), blank(id, kind)).factory;
  const made = setKind(placed, id, kind);
  return {
    factory: kind === "parallel" ? addOnto(addOnto(made, id, "branch").factory, id, "branch").factory : made,
    selected: id,
  };
}

/** Adds an agent step at the far end of an edge. */
export function addOnto(factory: Factory, from: string, way: Way): Edit {
  const id = freeName(way === "branch" ? "branch" : "agent", idsOf(factory));
  const added = setKind({ ...factory, steps: [...factory.steps, blank(id, "agent")] }, id, "agent");
  return { factory: connect(added, from, way, id), selected: id };
}

/** Null takes the edge away. A branch that is there already is taken away too. */
export function connect(factory: Factory, from: string, way: Way, to: string | null): Factory {
  const { on_loop, branches } = stepOf(factory, from) ?? blank(from, "agent");
  if (way === "success") return change(factory, from, { on_success: to });
  if (way === "failure") return change(factory, from, { on_failure: to });
  if (way === "loop")
    return change(factory, from, { on_loop: to === null ? null : { max: USUAL_LOOPS, ...on_loop, to } });
  if (to === null) return factory;
  return change(factory, from, {
    branches: branches.includes(to) ? branches.filter((id) => id !== to) : [...branches, to],
  });
}

const branchStepsOf = ({ steps }: Factory, id: string) =>
  [...ownersOf(steps)].flatMap(([member, owner]) => (owner === id && member !== id ? member : []));

/** A copy follows its original. That of a parallel step has copies of the branches. */
export function duplicate(factory: Factory, id: string): Edit {
  const taken = idsOf(factory);
  const originals = [id, ...branchStepsOf(factory, id)];
  let copies = originals.flatMap((each) => stepOf(factory, each) ?? []);
  for (const original of originals) {
    const name = freeName(original, taken);
    taken.push(name);
    copies = rename({ ...factory, steps: copies }, original, name).steps;
  }
  const [copy, ...inside] = copies;
  if (!copy) return { factory, selected: null };
  return insert({ ...factory, steps: [...factory.steps, ...inside] }, stepOf(factory, id), copy);
}

/** What led to it leads to what followed it. A parallel step takes its branches along. */
export function remove(factory: Factory, id: string): Edit {
  const gone = [id, ...branchStepsOf(factory, id)];
  const next = factory.steps.find((step) => step.id === stepOf(factory, id)?.on_success && !gone.includes(step.id));
  const before = factory.steps.find((step) => step.on_success === id || step.branches.includes(id));
  let steps = factory.steps.filter((step) => !gone.includes(step.id));
  for (const each of gone) steps = redirect(steps, each, each === id ? (next?.id ?? null) : null, EVERY_WAY);
  const rest = { ...factory, steps };
  return {
    factory: next && factory.steps[0]?.id === id ? startAt(rest, next.id) : rest,
    selected: (next ?? stepOf(rest, before?.id ?? null) ?? steps[0])?.id ?? null,
  };
}

export function rename(factory: Factory, id: string, to: string): Factory {
  const steps = redirect(factory.steps, id, to, EVERY_WAY);
  return change({ ...factory, steps }, id, { id: to });
}

export const startAt = (factory: Factory, id: string): Factory => ({
  ...factory,
  steps: [...factory.steps.filter((step) => step.id === id), ...factory.steps.filter((step) => step.id !== id)],
});

/** Changes places with the step before or after it on the path of success. Each keeps its own failures and loops. */
export function move(factory: Factory, id: string, by: -1 | 1): Factory {
  const first = by > 0 ? stepOf(factory, id) : factory.steps.find((step) => step.on_success === id);
  const second = first && stepOf(factory, first.on_success);
  if (!first || !second || first === second) return factory;
  // The head of a path that only a failure reaches must hand that edge on.
  const isLedTo =
    factory.steps[0] === first ||
    factory.steps.some((step) => step.on_success === first.id || step.branches.includes(first.id));
  const steps = redirect(factory.steps, first.id, second.id, isLedTo ? ["success", "branch"] : EVERY_WAY);
  const linked = change(change({ ...factory, steps }, first.id, { on_success: second.on_success }), second.id, {
    on_success: first.id,
  });
  const other = (step: FactoryStep) => (step.id === first.id ? second.id : step.id === second.id ? first.id : null);
  return { ...linked, steps: linked.steps.map((step) => stepOf(linked, other(step)) ?? step) };
}

export function addRole(factory: Factory): Factory {
  const taken = factory.roles.map(({ name }) => name);
  const name = freeName(taken.length === 0 ? "builder" : "role", taken);
  return {
    ...factory,
    roles: [...factory.roles, { name, profile: null, other_vendor_than: null, tools: USUAL_TOOLS }],
  };
}

export const changeRole = (factory: Factory, name: string, fields: Partial<Role>): Factory => ({
  ...factory,
  roles: factory.roles.map((role) => (role.name === name ? { ...role, ...fields } : role)),
});

/** With null the role is removed, and its steps are left with none. */
export function renameRole(factory: Factory, name: string, to: string | null): Factory {
  const follow = (role: string | null) => (role === name ? to : role);
  return {
    ...factory,
    roles: factory.roles.flatMap((role) => {
      const renamed = follow(role.name);
      return renamed === null ? [] : { ...role, name: renamed, other_vendor_than: follow(role.other_vendor_than) };
    }),
    steps: factory.steps.map((step) => ({ ...step, role: follow(step.role) })),
  };
}
