import { useMemo, useState } from "react";
import { count, Empty, Icon, Scroll, Visible } from "../kit";
import { type Cell, layOut } from "./layers";
import { type TabProps, Unread } from "./lists";
import { showPage } from "./places";
import { useMemory } from "./query";

const MOST_PAGES = 300;
const [WIDTH, HEIGHT, COLUMN, ROW] = [216, 30, 280, 42];

/** From the side of one page to the side of the other; within a column, out to the right and back. */
function curve(from: Cell, to: Cell) {
  const end = (cell: Cell, right: boolean) => {
    const [x, y] = [cell.column * COLUMN + (right ? WIDTH : 0), cell.row * ROW + HEIGHT / 2];
    return [`${x} ${y}`, `${x + ((right ? 1 : -1) * (COLUMN - WIDTH)) / 2} ${y}`];
  };
  const [start, leaving] = end(from, from.column <= to.column);
  const [stop, arriving] = end(to, to.column <= from.column);
  return `M${start}C${leaving} ${arriving} ${stop}`;
}

export function Graph({ home }: TabProps) {
  const query = useMemory("memory.graph", { workspace: home });
  const { pages = [], links } = query.data ?? {};
  const cells = useMemo(() => layOut(links ?? [], MOST_PAGES), [links]);
  const [pointed, point] = useState<string | null>(null);
  if (query.data && cells.size === 0)
    return <Empty says="No page links to another yet. Write [[Its title]] in a page to link it." />;
  const byName = new Map(pages.map((page) => [page.name, page]));
  const extent = (along: keyof Cell) => Math.max(0, ...[...cells.values()].map((cell) => cell[along] + 1));
  return (
    <>
      <Scroll className="padded memory-canvas">
        <Unread query={query} />
        <section
          className="memory-graph"
          aria-label="Link graph"
          style={{ width: extent("column") * COLUMN, height: extent("row") * ROW }}
        >
          <svg aria-hidden>
            <marker id="memory-arrow" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto">
              <path d="M0 0 6 3 0 6Z" />
            </marker>
            {links?.map(({ from, to }) => {
              const [one, other] = [cells.get(from), cells.get(to)];
              if (!one || !other || one === other) return null;
              const on = pointed === from || pointed === to;
              return <path key={`${from} ${to}`} className={on ? "on" : undefined} d={curve(one, other)} />;
            })}
          </svg>
          {[...cells].map(([name, { column, row }]) => {
            const { title = name, stale } = byName.get(name) ?? {};
            return (
              <button
                key={name}
                type="button"
                className={`h tight ${stale ? "stale" : ""}`}
                data-stop
                title={title}
                style={{ left: column * COLUMN, top: row * ROW, width: WIDTH, height: HEIGHT }}
                onPointerEnter={() => point(name)}
                onPointerLeave={() => point(null)}
                onFocus={() => point(name)}
                onClick={() => showPage(home, name)}
              >
                {stale && <Icon name="flag" tone="attention" small label="Stale" />}
                <span className="cut">
                  <Visible text={title} />
                </span>
              </button>
            );
          })}
        </section>
      </Scroll>
      <p className="foot sm t3">
        {count(cells.size)} of {count(pages.length)} pages: those that are linked, up to {MOST_PAGES}. An arrow leads to
        the page that is linked to, and a flag marks a stale one.
      </p>
    </>
  );
}
