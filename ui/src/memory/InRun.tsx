// Memory as a run meets it: what it was given, and what it proposes.

import type { ContextPack, Operation } from "@contracts";
import { useState } from "react";
import { Button, count, Icon, moment, Part, Path, Visible } from "../kit";
import { Sheet } from "../library/Sheet";
import { ChangesetCard } from "./ChangesetCard";
import { Unread } from "./lists";
import { Marks, PageName, spanOf } from "./marks";
import { homeOf } from "./places";
import { useMemory } from "./query";

export function Given({ operation: { id, workspace } }: { operation: Operation }) {
  const { given = [], changesets = [] } = useMemory("memory.run", { operation: id }).data ?? {};
  const [reading, setReading] = useState(false);
  const proposed = changesets.flatMap(({ edits }) => edits).length;
  const items = new Map(
    given.flatMap((pack) => pack.items).map((hit) => [hit.page ?? `${hit.path} ${hit.start}`, hit]),
  );
  if (given.length + proposed === 0) return null;
  return (
    <Part title="Memory" note={given.length > 0 && "given as reference"}>
      <ul className="v sm" aria-label="Context given">
        {[...items].map(([key, hit]) => (
          <li key={key} className="h">
            <Icon name={hit.page ? "memory" : "file"} tone="t3" />
            {hit.page ? (
              <PageName home={homeOf(workspace, hit.scope)} name={hit.page} title={hit.title} />
            ) : (
              <Path path={spanOf({ ...hit, path: hit.path ?? "" })} />
            )}
            <Marks page={hit} />
          </li>
        ))}
      </ul>
      {given.length > 0 && <Button onClick={() => setReading(true)}>Show what it was given</Button>}
      {proposed > 0 && <p>What it proposed for memory is in its review.</p>}
      {reading && (
        <Sheet wide title="Context given to this run" cancel="Close" onClose={() => setReading(false)}>
          {given.map((pack, at) => (
            <Pack key={at} pack={pack} />
          ))}
        </Sheet>
      )}
    </Part>
  );
}

function Pack({ pack: { profile, at, tokens, budget, text } }: { pack: ContextPack }) {
  return (
    <section className="v" aria-label={`Given to ${profile}`}>
      <p className="sm t2">
        To <b>{profile}</b> at <code>{moment(at)}</code>: about {count(tokens)} tokens, of {count(budget)} allowed.
      </p>
      <pre className="block">
        <Visible text={text} />
      </pre>
    </section>
  );
}

export function Proposed({ operation: { id, workspace } }: { operation: Operation }) {
  const query = useMemory("memory.run", { operation: id });
  const changesets = query.data?.changesets ?? [];
  if (changesets.length === 0 && !query.error) return null;
  return (
    <Part title="Proposed for memory" note="the agent’s word">
      <Unread query={query} />
      {changesets.some(({ status }) => status === "draft") && (
        <p>Later runs get this once the change lands, or once you accept it.</p>
      )}
      <ul className="v" aria-label="Proposed for memory">
        {changesets.map((changeset) => (
          <ChangesetCard key={changeset.id} home={workspace} changeset={changeset} inRun />
        ))}
      </ul>
    </Part>
  );
}
