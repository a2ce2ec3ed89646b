// Turns the grid into pixels. An edge never passes behind a step: it keeps to empty cells, or to the gaps between them.

import type { Cell, Grid, Link } from "./layout";

export const STEP = { width: 220, height: 52 };
const PILL = { width: 136, height: 28 };
const ROW_GAP = 32;
const MARGIN = 16;
/** Between a step and the nearest lane: room for an edge's label. */
const STUB = 68;
const LANE = 10;
const CORNER = 7;

type Point = [number, number];
export type Box = { cell: Cell; x: number; y: number; width: number; height: number };
export type Line = { key: string; link: Link; points: Point[]; label: Point };
export type Drawing = { width: number; height: number; boxes: Box[]; lines: Line[] };

/** Gutter N is to the left of column N. Edges of one kind to one cell share a lane there. */
type Lane = { gutter: number; top: number; bottom: number; at: number };
type Route = "down_across" | "across_down" | "side_down" | Lane;

function route({ cells, links }: Grid): Map<Link, Route> {
  const filled = new Set(cells.map(({ row, column }) => `${row} ${column}`));
  const isFree = (rows: Point, columns: Point) => {
    for (let row = rows[0]; row <= rows[1]; row++) {
      for (let column = columns[0]; column <= columns[1]; column++) if (filled.has(`${row} ${column}`)) return false;
    }
    return true;
  };
  const lanes = new Map<string, Lane>();
  const choose = ({ from, to, kind }: Link): Route => {
    const fails = kind === "failure" || kind === "loop";
    const isClear = ({ column }: Cell) => to.row > from.row && isFree([from.row + 1, to.row - 1], [column, column]);
    if (!fails && kind !== "branch" && isClear(from)) return "down_across";
    if (!fails && isClear(to)) return "across_down";
    const toTheRight = to.column > from.column;
    if (fails && toTheRight && isClear(to) && isFree([from.row, from.row], [from.column + 1, to.column])) {
      return "side_down";
    }
    const gutter = from.column + (toTheRight || (to.column === from.column && kind !== "loop") ? 1 : 0);
    const name = `${gutter} ${kind} ${to.key}`;
    const lane = lanes.get(name) ?? { gutter, top: to.row, bottom: to.row, at: 0 };
    lanes.set(
      name,
      Object.assign(lane, { top: Math.min(lane.top, from.row), bottom: Math.max(lane.bottom, from.row) }),
    );
    return lane;
  };
  const routes = new Map(links.map((link) => [link, choose(link)]));
  const placed: Lane[] = [];
  for (const lane of [...lanes.values()].sort((a, b) => a.bottom - a.top - (b.bottom - b.top))) {
    const beside = placed.filter(
      ({ gutter, top, bottom }) => gutter === lane.gutter && top <= lane.bottom && lane.top <= bottom,
    );
    const used = new Set(beside.map(({ at }) => at));
    while (used.has(lane.at)) lane.at++;
    placed.push(lane);
  }
  return routes;
}

/** Where on a step's side an edge leaves, from its middle. It arrives as far to the other side. */
const OFFSET = { start: 0, success: 0, branch: 0, loop: -0.2, failure: 0.2 };

export function draw(grid: Grid): Drawing {
  const routes = route(grid);
  const columns = Math.max(...grid.cells.map(({ column }) => column)) + 1;
  const lanes = Array.from({ length: columns + 1 }, () => 0);
  for (const way of routes.values()) {
    if (typeof way !== "string") lanes[way.gutter] = Math.max(lanes[way.gutter] ?? 0, way.at + 1);
  }
  const lefts: number[] = [];
  const firstLane: number[] = [];
  let width = MARGIN;
  for (const [gutter, count] of lanes.entries()) {
    const [before, after] = [gutter > 0 ? STUB : 0, gutter < columns ? STUB : 0];
    firstLane.push(width + before);
    width += count > 0 ? before + (count - 1) * LANE + after : before && after && 2 * MARGIN;
    lefts.push(width);
    width += gutter < columns ? STEP.width : MARGIN;
  }

  const heights: number[] = [];
  const sizeOf = ({ kind }: Cell) => (kind === "step" ? STEP : PILL);
  for (const cell of grid.cells) heights[cell.row] = Math.max(heights[cell.row] ?? 0, sizeOf(cell).height);
  const tops = [MARGIN];
  for (const height of heights) tops.push((tops.at(-1) ?? 0) + (height ?? 0) + ROW_GAP);
  const boxOf = (cell: Cell): Box => {
    const size = sizeOf(cell);
    return { cell, x: (lefts[cell.column] ?? 0) + (STEP.width - size.width) / 2, y: tops[cell.row] ?? 0, ...size };
  };
  const above = (row: number) => (tops[row] ?? 0) - ROW_GAP / 2 - 2;

  const lines = [...routes].map(([link, way]): Line => {
    const [from, to] = [boxOf(link.from), boxOf(link.to)];
    const [fromX, toX] = [from.x + from.width / 2, to.x + to.width / 2];
    const line = (label: Point, ...points: Point[]) => ({
      key: `${link.from.key} ${link.kind} ${link.to.key}`,
      link,
      points,
      label,
    });
    if (way === "down_across" || way === "across_down") {
      const turn = above(way === "down_across" ? link.to.row : link.from.row + 1);
      return line([fromX, turn], [fromX, from.y + from.height], [fromX, turn], [toX, turn], [toX, to.y]);
    }
    const y = Math.round(from.y + from.height * (0.5 + OFFSET[link.kind]));
    const right = from.x + from.width;
    if (way === "side_down") return line([right + STUB / 2, y], [right, y], [toX, y], [toX, to.y]);
    // The shortest edges are nearest to the column that they loop beside.
    const x = (firstLane[way.gutter] ?? 0) + LANE * (way.gutter === 0 ? (lanes[0] ?? 0) - 1 - way.at : way.at);
    const exit: Point = [x < from.x ? from.x : right, y];
    const label: Point = [exit[0] + (x < from.x ? -STUB : STUB) / 2, y];
    if (link.to.column !== way.gutter && link.to.column !== way.gutter - 1) {
      const turn = above(link.to.row);
      return line(label, exit, [x, y], [x, turn], [toX, turn], [toX, to.y]);
    }
    const entry = Math.round(to.y + to.height * (0.5 - OFFSET[link.kind]));
    return line(label, exit, [x, y], [x, entry], [x < to.x ? to.x : to.x + to.width, entry]);
  });
  return { width, height: (tops.at(-1) ?? 0) - ROW_GAP + MARGIN, boxes: grid.cells.map(boxOf), lines };
}

/** SVG path data for a line with rounded corners, and for its arrowhead. */
export function pathsOf(points: Point[]): { line: string; head: string } {
  const toward = ([x, y]: Point, [toX, toY]: Point, by: number): Point => {
    const step = (from: number, to: number) => from + Math.sign(to - from) * Math.min(by, Math.abs(to - from) / 2);
    return [step(x, toX), step(y, toY)];
  };
  // From the far end, so that the dashes of edges that share a lane fall on each other.
  const line = points.toReversed().map((point, at, all) => {
    const [before, after] = [all[at - 1], all[at + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point}`;
    return `L${toward(point, before, CORNER)}Q${point} ${toward(point, after, CORNER)}`;
  });
  const [[fromX, fromY] = [0, 0], [x, y] = [0, 0]] = points.slice(-2);
  const [dx, dy] = [Math.sign(x - fromX), Math.sign(y - fromY)];
  const wing = (side: number) => [x - 7 * dx + side * dy, y - 7 * dy + side * dx];
  return { line: line.join(""), head: `M${x},${y}L${wing(3.5)}L${wing(-3.5)}Z` };
}
