import { Button, Dialog, Glyph, Icon, STATUS, shortId } from "../kit";
import { isUndecided, useStore } from "../state";
import { openShell } from "./actions";

/** Every place that a shell can open in: each workspace's checkout, and the worktrees of its runs. */
export function ShellPicker({ onClose }: { onClose: () => void }) {
  const workspaces = useStore(({ workspaces }) => workspaces);
  const operations = useStore(({ operations }) => operations);
  const runs = [...operations.values()].filter(
    (run) => !isUndecided(run) && !["queued", "landed", "completed"].includes(run.status),
  );
  const choose = (workspace: string, operation?: string) => () => {
    onClose();
    void openShell(workspace, operation);
  };
  return (
    <Dialog label="Open a shell in" onClose={onClose}>
      <h2 className="subject padded">Open a shell in</h2>
      <div className="dock-places">
        {workspaces.flatMap(({ id, name }) => [
          <Button key={id} variant="quiet" onClick={choose(id)}>
            <Icon name="folder" />
            <b className="cut">{name}</b>
            <span className="end t3">Your checkout</span>
          </Button>,
          ...runs
            .filter(({ workspace }) => workspace === id)
            .map((run) => (
              <Button key={run.id} variant="quiet" className="nested" onClick={choose(id, run.id)}>
                <Glyph look={STATUS[run.status]} />
                <span className="cut">{run.title}</span>
                <code className="end xs t3">{shortId(run.id)}</code>
              </Button>
            )),
        ])}
      </div>
    </Dialog>
  );
}
