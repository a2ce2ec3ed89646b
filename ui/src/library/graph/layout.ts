// Puts a factory on a grid. The path of success is one straight column, and branches and failures open columns to its
// right, so an edit moves only what comes after it. Any factory can be laid out, valid or not.

import type { Factory, FactoryStep } from "@contracts";

export type LinkKind = "start" | "success" | "failure" | "loop" | "branch";

/** A step, the join of a parallel step, or one of the factory's two ends. */
export type Cell = {
  key: string;
  kind: "step" | "join" | "start" | "end";
  step?: FactoryStep;
  row: number;
  column: number;
};

/** `step` is the one whose edge it is. The edges of a parallel step leave from its join. */
export type Link = { from: Cell; to: Cell; kind: LinkKind; step?: FactoryStep };

export type Grid = { cells: Cell[]; links: Link[] };

export const targetsOf = ({ on_success, on_failure, on_loop }: FactoryStep) =>
  [on_success, on_failure, on_loop?.to].filter((id) => id != null);

/** For each step inside a branch, the parallel step that it belongs to. */
export function ownersOf(steps: FactoryStep[]): Map<string, string> {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const seen = new Set<string>();
  const reach = (ids: string[]): string[] => {
    const found = [];
    for (const id of ids) {
      const step = byId.get(id);
      if (!step || seen.has(id)) continue;
      seen.add(id);
      found.push(id);
      ids.push(...targetsOf(step));
    }
    return found;
  };
  reach(steps.slice(0, 1).map(({ id }) => id));
  return new Map(steps.flatMap(({ id, branches }) => reach([...branches]).map((member) => [member, id] as const)));
}

function connect({ steps }: Factory): Grid {
  const cell = (kind: Cell["kind"], step?: FactoryStep): Cell => ({
    key: `${kind} ${step?.id ?? ""}`,
    kind,
    step,
    row: -1,
    column: -1,
  });
  const [start, end] = [cell("start"), cell("end")];
  const [heads, joins] = [new Map<string, Cell>(), new Map<string, Cell>()];
  const distinct = steps.filter((step) => !heads.has(step.id) && heads.set(step.id, cell("step", step)));
  for (const step of distinct) if (step.kind === "parallel") joins.set(step.id, cell("join", step));
  const owners = ownersOf(distinct);
  const links: Link[] = [];
  const link = (from: Cell | undefined, to: Cell | undefined, kind: LinkKind, step?: FactoryStep) =>
    from && to && links.push({ from, to, kind, step });
  link(start, distinct[0] ? heads.get(distinct[0].id) : end, "start");
  for (const step of distinct) {
    const [head, join] = [heads.get(step.id), joins.get(step.id)];
    const firsts = [...new Set(step.branches)].filter((id) => join && heads.has(id));
    for (const id of firsts) link(head, heads.get(id), "branch", step);
    if (firsts.length === 0) link(head, join, "branch", step);
    const last = joins.get(owners.get(step.id) ?? "") ?? end;
    link(join ?? head, step.on_success === null ? last : heads.get(step.on_success), "success", step);
    if (step.on_failure !== null) link(join ?? head, heads.get(step.on_failure), "failure", step);
    if (step.on_loop) link(join ?? head, heads.get(step.on_loop.to), "loop", step);
  }
  return { cells: [start, ...heads.values(), ...joins.values(), end], links };
}

export function layOut(factory: Factory): Grid {
  const { cells, links } = connect(factory);
  const onward = new Map(cells.map((cell) => [cell, [] as { to: Cell; straight: boolean }[]]));
  for (const { from, to, kind } of links)
    onward.get(from)?.push({ to, straight: kind !== "failure" && kind !== "loop" });
  // A join follows its parallel step even if no branch ever ends.
  for (const join of cells.filter(({ kind }) => kind === "join")) {
    const head = cells.find(({ step }) => step === join.step);
    if (head) onward.get(head)?.push({ to: join, straight: true });
  }

  const seen = new Set<Cell>();
  const taken: [number, number][][] = [];
  for (const root of cells) {
    if (seen.has(root)) continue;
    // A chain is a run of cells that share a column.
    const chains: { cells: Cell[]; beside?: Cell }[] = [{ cells: [] }];
    const finished: Cell[] = [];
    const visit = (cell: Cell, chain: Cell[]) => {
      seen.add(cell);
      chain.push(cell);
      for (const { to, straight } of onward.get(cell) ?? []) {
        if (seen.has(to)) continue;
        const next = straight && chain.at(-1) === cell ? chain : [];
        if (next !== chain) chains.push({ cells: next, beside: cell });
        visit(to, next);
      }
      finished.push(cell);
    };
    visit(root, chains[0]?.cells ?? []);

    // The longest way from the root, leaving out edges that lead back.
    const waiting = new Set(finished);
    root.row = root.kind === "start" ? 0 : 1;
    for (const cell of finished.toReversed()) {
      waiting.delete(cell);
      for (const { to } of onward.get(cell) ?? []) if (waiting.has(to)) to.row = Math.max(to.row, cell.row + 1);
    }

    for (const { cells: chain, beside } of chains) {
      const rows = chain.map(({ row }) => row);
      const [top, bottom] = [beside ? beside.row + 1 : root.row, Math.max(...rows)];
      let column = beside ? beside.column + 1 : taken.length;
      while (taken[column]?.some(([from, to]) => from <= bottom && top <= to)) column++;
      taken[column] = [...(taken[column] ?? []), [top, bottom]];
      for (const cell of chain) cell.column = column;
    }
  }
  return { cells: cells.toSorted((a, b) => a.row - b.row || a.column - b.column), links };
}

export type Direction = "up" | "down" | "left" | "right";

/** The id of the nearest step in that direction, or with none selected, of the first. */
export function neighbour({ cells }: Grid, id: string | null, direction: Direction): string | undefined {
  const steps = cells.filter(({ kind }) => kind === "step");
  const from = steps.find(({ step }) => step?.id === id);
  if (!from) return steps[0]?.step?.id;
  const sign = direction === "up" || direction === "left" ? -1 : 1;
  const distance = ({ row, column }: Cell) => {
    const [down, right] = [row - from.row, column - from.column];
    const [along, across] = direction === "up" || direction === "down" ? [down, right] : [right, down];
    return along * sign > 0 ? along * sign + Math.abs(across) * 2.5 : Number.POSITIVE_INFINITY;
  };
  const nearest = steps.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best), from);
  return nearest.step?.id;
}
