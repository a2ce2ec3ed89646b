import type { Factory, StepCommand } from "@contracts";
import { Icon, Part, Visible, visible } from "../kit";
import { TOOLS } from "./kinds";
import "../approval/approval.css";

const commandsOf = ({ steps }: Factory) => steps.flatMap(({ id, run }) => (run ? { step: id, run } : []));

/** What a factory may do: the permissions of each role, and every command line. */
export function Grants({ factory, commands = commandsOf(factory) }: { factory: Factory; commands?: StepCommand[] }) {
  return (
    <>
      <Part title="Roles and permissions">
        {factory.roles.length === 0 && <p>It has no roles.</p>}
        {factory.roles.map(({ name, profile, other_vendor_than, tools }, at) => (
          <div key={at} className="grant sm">
            <div className="h tight">
              <Icon name="agent" tone="t2" />
              <b className="cut">{visible(name)}</b>
              {!tools.includes("edit") && <span className="tag">Read-only</span>}
              <span className="end cut t3">
                {visible(profile ?? (other_vendor_than ? `not ${other_vendor_than}’s vendor` : ""))}
              </span>
            </div>
            <p className="t2">{tools.map((tool) => TOOLS[tool]).join(" · ") || "Only reads"}</p>
          </div>
        ))}
      </Part>
      <Part title="Commands">
        {commands.length === 0 && <p>It runs none of its own.</p>}
        {commands.map(({ step, run }, at) => (
          <div key={at}>
            <p className="xs t3 cut">{visible(step)}</p>
            <pre className="block exact">
              <Visible text={run} />
            </pre>
          </div>
        ))}
      </Part>
    </>
  );
}
