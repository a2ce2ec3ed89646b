import type { Operation } from "@contracts";
import { call } from "../host";
import { Button, ErrorPanel, Part, Visible } from "../kit";
import { useAction } from "../state";
import "./approval.css";

const VERBS: Record<string, string> = {
  shell: "Run",
  command: "Run exactly",
  edit: "Edit",
  file: "Open",
  redirect: "Redirect",
  fetch: "Fetch",
  tool: "Use",
};

/** Such as `shell:cargo test *`, as a verb and what it applies to. */
export function Grant({ grant }: { grant: string }) {
  if (grant === "edit") return <span className="prose">Edit any file</span>;
  const [kind = "", ...pattern] = grant.split(":");
  return (
    <span className="prose">
      {VERBS[kind] ?? kind}{" "}
      <code className="exact">
        <Visible text={pattern.join(":")} />
      </code>
    </span>
  );
}

/** What a run's agent may do without asking again. */
export function Remembered({ operation }: { operation: Operation }) {
  const { run, busy, error } = useAction();
  if (operation.grants.length === 0) return null;
  return (
    <Part title="Allowed for this run">
      <ul className="sm t2" aria-label="Allowed for this run">
        {operation.grants.map((grant) => (
          <li key={grant} className="h">
            <Grant grant={grant} />
            {operation.status !== "landed" && (
              <Button
                variant="quiet"
                className="end"
                icon="close"
                label={`Ask again for ${grant}`}
                needs="decide"
                disabled={busy}
                onClick={() => run(() => call("operation.revoke", { operation: operation.id, grants: [grant] }))}
              />
            )}
          </li>
        ))}
      </ul>
      <ErrorPanel error={error} />
    </Part>
  );
}
