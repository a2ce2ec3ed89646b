import { useState } from "react";
import { call, pickFolder } from "../host";
import { Button, Dialog, ErrorPanel, onKeys } from "../kit";
import { chooseWorkspace, closeOverlay, go, HOST, useAction } from "../state";

function enter(workspace: string) {
  chooseWorkspace(workspace);
  closeOverlay();
  go({ screen: "home" });
}

export async function startDemo() {
  enter((await call("demo.start", {})).workspace.id);
}

export function AddWorkspace() {
  const [typed, setTyped] = useState("");
  const { run, busy, error } = useAction();
  const add = async (path: string | null) => path && enter((await call("workspace.add", { path })).id);
  const addTyped = () => run(() => add(typed.trim()));
  return (
    <div className="v">
      <div className="h wrap">
        <input
          className="field grow mono"
          aria-label="Repository path"
          placeholder={`/path/to/repository${HOST ? ` on ${HOST}` : ""}`}
          spellCheck={false}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={onKeys({ enter: addTyped, "mod+enter": addTyped })}
        />
        <Button
          variant={typed || HOST ? "primary" : undefined}
          needs="admin"
          disabled={busy || !typed.trim()}
          onClick={addTyped}
        >
          Add workspace
        </Button>
        {!HOST && (
          <Button
            variant={typed ? undefined : "primary"}
            icon="folder"
            needs="admin"
            disabled={busy}
            onClick={() => run(async () => add(await pickFolder()))}
          >
            Choose a folder
          </Button>
        )}
      </div>
      <ErrorPanel error={error} />
    </div>
  );
}

export function AddWorkspaceDialog() {
  return (
    <Dialog label="Add a workspace" onClose={closeOverlay}>
      <div className="padded v">
        <h2 className="subject">Add a workspace</h2>
        <p className="sm t2">Any folder inside a git repository will do. Nothing is written to your checkout.</p>
        <AddWorkspace />
      </div>
    </Dialog>
  );
}
