import type { Workspace } from "@contracts";
import { call } from "../host";
import { Button, ErrorPanel, Icon, Path } from "../kit";
import { announce, useAction } from "../state";
import { useDetails } from "../workspace/details";

export function Trust({ workspace }: { workspace: Workspace }) {
  const { id, name, trusted } = workspace;
  const files = useDetails(workspace).data?.needs_trust;
  const { run, busy, error } = useAction();
  const turn = async () => {
    await call("workspace.trust", { workspace: id, trusted: !trusted });
    announce(trusted ? `${name} is no longer trusted` : `${name} is trusted`);
  };
  return (
    <section className="v" aria-label="Trust">
      <div className="h">
        <h2 className="subject">Trust</h2>
        <span className="tag">
          <Icon name={trusted ? "tick" : "lock"} small />
          {trusted ? "Trusted" : "Not trusted"}
        </span>
        <Button className="end" needs="admin" disabled={busy} onClick={() => run(turn)}>
          {trusted ? "Stop trusting" : "Trust this workspace"}
        </Button>
      </div>
      <p className="sm t2">
        {trusted
          ? "This repository’s own agent hooks and MCP servers run, and its settings can widen the sandbox. So can whatever is committed to it later."
          : "A repository can bring agent hooks, MCP servers and settings that widen the sandbox. They stay off until you trust it."}
        {!trusted && files && (files.length > 0 ? " Trusting it would turn on:" : " It has none now.")}
      </p>
      {!trusted && !!files?.length && (
        <ul className="block" aria-label="Files that need trust">
          {files.map((file) => (
            <li key={file}>
              <Path path={file} />
            </li>
          ))}
        </ul>
      )}
      <ErrorPanel error={error} />
    </section>
  );
}
