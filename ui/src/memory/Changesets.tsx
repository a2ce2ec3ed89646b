import type { MemoryCheckpoint } from "@contracts";
import { useState } from "react";
import { call } from "../host";
import { Button, Confirm, Empty, ErrorPanel, Icon, moment, onKeys, Scroll, Visible, visible } from "../kit";
import { useAction } from "../state";
import { ChangesetCard, isOpen } from "./ChangesetCard";
import { Some, type TabProps, Unread } from "./lists";
import type { Home } from "./places";
import { committed, useMemory } from "./query";

export function Drafts({ home }: TabProps) {
  const query = useMemory("memory.changesets", { workspace: home, open: true });
  const drafts = query.data?.toSorted((a, b) => +(b.status === "held") - +(a.status === "held")) ?? [];
  if (query.data?.length === 0) return <Empty says="No draft waits. What an agent proposes appears here." />;
  return (
    <Scroll className="padded v memory-stack">
      <p className="sm t3">
        Only its own run sees a draft. It commits when that run lands or you accept it; a conflict waits for you.
      </p>
      <Unread query={query} />
      <Some label="Drafts" className="v" items={drafts} atOnce={10}>
        {(draft) => <ChangesetCard key={draft.id} home={home} changeset={draft} />}
      </Some>
    </Scroll>
  );
}

export function History({ home, status }: TabProps) {
  const query = useMemory("memory.changesets", { workspace: home });
  const settled = query.data?.filter((changeset) => !isOpen(changeset));
  return (
    <Scroll className="padded v memory-stack">
      <NewCheckpoint home={home} />
      <Some label="Checkpoints" items={status?.checkpoints ?? []} atOnce={5}>
        {(checkpoint) => <Checkpoint key={checkpoint.name} home={home} checkpoint={checkpoint} />}
      </Some>
      <h2>Changes</h2>
      <Unread query={query} />
      {settled?.length === 0 && <p className="t3">No page has been written yet.</p>}
      <Some label="Changes" className="v" items={settled ?? []} atOnce={30}>
        {(changeset) => <ChangesetCard key={changeset.id} home={home} changeset={changeset} />}
      </Some>
    </Scroll>
  );
}

function NewCheckpoint({ home }: { home: Home }) {
  const [name, setName] = useState("");
  const { run, busy, error } = useAction();
  const ready = !!name.trim() && !busy;
  const take = () =>
    run(() => call("memory.checkpoint", { workspace: home, name: name.trim() }).then(() => setName("")));
  return (
    <>
      <div className="h wrap">
        <h2>Checkpoints</h2>
        <input
          className="field end"
          aria-label="Name of the checkpoint"
          placeholder="Such as before-import"
          value={name}
          onChange={({ target }) => setName(target.value)}
          onKeyDown={onKeys({ enter: ready && take })}
        />
        <Button needs="decide" disabled={!ready} onClick={take}>
          Take a checkpoint
        </Button>
      </div>
      <ErrorPanel error={error} />
    </>
  );
}

function Checkpoint({ home, checkpoint: { name, at } }: { home: Home; checkpoint: MemoryCheckpoint }) {
  const [asking, ask] = useState(false);
  return (
    <li>
      <div className="h">
        <Icon name="checkpoint" tone="t3" />
        <b className="cut">
          <Visible text={name} />
        </b>
        <code className="end xs t3">{moment(at)}</code>
        <Button variant="quiet" aria-label={`Restore ${visible(name)}`} needs="decide" onClick={() => ask(true)}>
          Restore
        </Button>
      </div>
      {asking && (
        <Confirm
          boxed
          says="Put pages and sources back as they were then? What is there now is kept, as the checkpoint before-restore."
          yes="Restore memory"
          no="Keep it"
          act={() => committed(call("memory.restore", { workspace: home, name }), `Restored ${name}`)}
          onClose={() => ask(false)}
        />
      )}
    </li>
  );
}
