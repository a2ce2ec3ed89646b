import type { MemoryLintRule } from "@contracts";
import { Fragment } from "react";
import { Empty, Scroll, visible, Words } from "../kit";
import { Some, type TabProps, Unread } from "./lists";
import { Marks, PageName } from "./marks";
import { useMemory } from "./query";

/** The most pressing first. */
const RULES: [MemoryLintRule, string, string][] = [
  ["stale", "Stale", "Lines that they cite have changed. Correct each, or confirm that it still holds."],
  ["expired", "Expired", "No search or run gets them until they are confirmed or pinned."],
  ["dangling_link", "Dangling links", "They lead to no page or source."],
  ["uncited", "Uncited", "With no citation, Reeve cannot tell when they stop being true."],
  ["orphan", "Orphans", "No link leads to them or from them."],
];

export function Upkeep({ home }: TabProps) {
  const lint = useMemory("memory.lint", { workspace: home });
  const pages = new Map(useMemory("memory.pages", { workspace: home }).data?.map((page) => [page.name, page]));
  if (lint.data?.length === 0) return <Empty says="Nothing is stale, and lint finds nothing." />;
  return (
    <Scroll className="padded v memory-stack">
      <Unread query={lint} />
      {RULES.map(([rule, heading, says]) => {
        const found = lint.data?.filter((each) => each.rule === rule) ?? [];
        if (found.length === 0) return null;
        return (
          <Fragment key={rule}>
            <div className="h">
              <h2>{heading}</h2>
              <span className="t3">{found.length}</span>
              <span className="cut sm t3">{says}</span>
            </div>
            <Some label={heading} items={found} atOnce={20}>
              {({ page, message }) => (
                <li key={page + message} className="h whole">
                  <PageName home={home} name={page} title={pages.get(page)?.title ?? page} />
                  <Marks page={pages.get(page) ?? {}} />
                  <span className="end cut t2 memory-aside" title={visible(message)}>
                    <Words text={visible(message)} />
                  </span>
                </li>
              )}
            </Some>
          </Fragment>
        );
      })}
    </Scroll>
  );
}
