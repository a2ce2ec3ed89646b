import type { Check, Policy, Workspace } from "@contracts";
import { Facts, Part, Path, plural, Visible } from "../kit";
import { go } from "../state";
import { useDetails } from "./details";

export function WorkspaceFacts({ workspace }: { workspace: Workspace }) {
  const details = useDetails(workspace).data;
  const policy = details?.policy;
  return (
    <>
      <Part>
        <div className="subject cut">{workspace.name}</div>
        <Facts
          facts={{
            Folder: <Path path={workspace.path} />,
            Branch: details && <code>{details.branch ?? "detached"}</code>,
            Trust: !workspace.trusted && !!details?.needs_trust.length && (
              <button type="button" className="link" onClick={() => go({ screen: "settings" })}>
                Its own hooks, servers or grants are off
              </button>
            ),
          }}
        />
      </Part>
      {policy && (
        <Part title="Before a change lands">
          <Commands policy={policy} />
          <Facts
            facts={{
              Checks: policy.checks.length === 0 && <span className="attention">None configured</span>,
              Approval: `Needed above risk ${policy.max_risk}`,
              Repairs: `Up to ${plural(policy.max_rounds, "round")}`,
              Landing:
                policy.land === "pr"
                  ? `By pull request to ${details?.remote?.repository ?? policy.pull_request.remote}`
                  : policy.auto_land
                    ? "By itself, if it passes"
                    : "When you say so",
            }}
          />
        </Part>
      )}
    </>
  );
}

const termsOf = ({ paths, when, lock }: Check) =>
  [paths.length > 0 && `for ${paths.join(", ")}`, when === "land" && "at landing", lock && `holds the lock ${lock}`]
    .filter(Boolean)
    .join("; ");

/** Every command that a policy would have Reeve run. */
export function Commands({ policy }: { policy: Policy }) {
  const commands: { name: string; run: string; terms?: string }[] = [
    ...policy.setup.map((run) => ({ name: "setup", run })),
    ...policy.checks.map((check) => ({ ...check, terms: termsOf(check) })),
    ...(policy.preview ? [{ name: "preview", run: policy.preview }] : []),
    ...policy.teardown.map((run) => ({ name: "teardown", run })),
  ];
  if (commands.length === 0) return null;
  return (
    <dl className="kv">
      {commands.flatMap(({ name, run, terms }, at) => [
        <dt key={at} className="cut">
          {name}
        </dt>,
        <dd key={`${at}:`}>
          <code>
            <Visible text={run} />
          </code>
          {terms && (
            <div className="xs t3">
              <Visible text={terms} />
            </div>
          )}
        </dd>,
      ])}
    </dl>
  );
}
