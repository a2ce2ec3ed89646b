import type { Changeset, ChangesetStatus, MemoryPage, PageEdit } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import {
  Button,
  Confirm,
  ErrorPanel,
  type Look,
  moment,
  STATUS,
  StateTag,
  Visible,
  visible,
  Warning,
  Words,
} from "../kit";
import { Patch, patchOf } from "../library/Patch";
import { RunLink } from "../runs/RunLink";
import { announce, useAction } from "../state";
import { authorOf, Marks, spanOf } from "./marks";
import type { Home } from "./places";
import { committed } from "./query";

const LOOKS: Record<ChangesetStatus, Look> = {
  draft: { ...STATUS.queued, word: "Draft" },
  held: { ...STATUS.blocked, word: "Conflict" },
  committed: { ...STATUS.completed, tone: "t2", word: "Committed" },
  discarded: { ...STATUS.cancelled, word: "Discarded" },
  rolled_back: { icon: "loop", tone: "t3", word: "Rolled back" },
};

export const isOpen = ({ status }: Changeset) => status === "draft" || status === "held";

type Props = {
  home: Home;
  changeset: Changeset;
  /** It is shown with its run, which need not be named. */
  inRun?: boolean;
};

/** A changeset as diffs, with what can be done to it. One that is settled opens on request. */
export function ChangesetCard({ home, changeset, inRun }: Props) {
  const { id, status, title, provenance, edits, confirms, at } = changeset;
  const open = isOpen(changeset);
  // An agent's has the title of its run, which is named beside it.
  const subject =
    (provenance.author === "agent" && edits.map(({ name, after }) => after?.title ?? name).join(", ")) || title;
  const [unfolded, unfold] = useState(false);
  const [asking, ask] = useState(false);
  const { run, busy, error } = useAction();
  const named = { workspace: home, changeset: id };
  const overwrite = edits.some(({ conflict }) => conflict);
  const accept = () =>
    committed(call("memory.accept", { ...named, overwrite }, { revision: at }), "Accepted into memory");
  const question = open
    ? {
        says: "Discard this draft? No later run gets it. The run’s code is not affected.",
        yes: "Discard draft",
        act: () => call("memory.discard", named).then(() => announce("Discarded the draft")),
      }
    : {
        says: "Undo this change? Later changes to other pages stay, and the undoing can itself be rolled back.",
        yes: "Roll it back",
        act: () => committed(call("memory.rollback", named), "Rolled back"),
      };
  return (
    <li className={`v sm ${inRun ? "" : "card memory-card"}`} aria-label={title}>
      <div className="h">
        <StateTag look={LOOKS[status]} />
        <b className="cut" title={visible(subject)}>
          <Visible text={subject} />
        </b>
        {!inRun && (
          <span className="h tight t3 memory-aside">
            by {provenance.author === "person" ? "you" : authorOf(provenance)}
            {provenance.operation && " in"}
            {provenance.operation && <RunLink id={provenance.operation} />}
          </span>
        )}
        <code className="end xs t3">{moment(at)}</code>
        {!open && (
          <Button
            variant="quiet"
            icon={unfolded ? "up" : "down"}
            label="Show what it changed"
            data-stop
            aria-expanded={unfolded}
            onClick={() => unfold(!unfolded)}
          />
        )}
        {status === "committed" && !inRun && (
          <Button needs="decide" disabled={asking} onClick={() => ask(true)}>
            Roll back
          </Button>
        )}
      </div>
      {(open || unfolded) && edits.map((edit) => <Edit key={edit.name} edit={edit} open={open} />)}
      {(open || unfolded) && confirms.length > 0 && (
        <p className="prose t2">
          Confirms <Visible text={confirms.join(", ")} />
        </p>
      )}
      <ErrorPanel error={error} safe="The draft is kept." />
      {asking && <Confirm boxed {...question} no="Keep it" onClose={() => ask(false)} />}
      {open && !asking && (
        <div className="h wrap right">
          <Button needs="decide" disabled={busy} onClick={() => ask(true)}>
            Discard
          </Button>
          <Button needs="decide" data-stop disabled={busy} onClick={() => run(accept)}>
            {overwrite ? "Accept and replace" : "Accept"}
          </Button>
        </div>
      )}
    </li>
  );
}

/** All that an edit can change, as lines to compare. */
function textOf(page: MemoryPage | null) {
  if (!page) return "";
  const { title, kind, tags, pinned, citations, body } = page;
  const fields = Object.entries({
    title,
    kind,
    tags: tags.join(", "),
    pinned,
    cites: citations.map(spanOf).join(", "),
  });
  const head = fields.flatMap(([name, value]) => (value ? `${name}: ${value}\n` : [])).join("");
  // Whoever accepts a page judges it by its evidence.
  const evidence = citations.map(({ path, quote }) => `\n${path} says:\n${quote.replace(/^/gm, "  | ")}\n`).join("");
  return `${head}\n${body.trimEnd()}\n${evidence}`;
}

function Edit({ edit: { name, before, after, conflict }, open }: { edit: PageEdit; open: boolean }) {
  return (
    <>
      {open && conflict && (
        <Warning>
          <p className="prose">
            <Words text={visible(conflict)} />
          </p>
        </Warning>
      )}
      {open && after?.stale && (
        <p className="h t2">
          <Marks page={{ stale: true }} />
          <span className="prose">The target does not have the lines that it cites.</span>
        </p>
      )}
      <Patch title={name} diff={patchOf(textOf(before), textOf(after))} />
    </>
  );
}
