import type { ReactNode } from "react";
import { Edits, editStat } from "../approval/Edits";
import { Icon, Lines, plainOutput, Scroll, Visible } from "../kit";
import type { Tool } from "./fold";

/** The rows that a person has opened or closed, against their default. */
export type Folding = { toggled: ReadonlySet<string>; toggle: (key: string) => void };

type FoldProps = Folding & { id: string; verb: string; summary: ReactNode; startsOpen?: boolean; children: ReactNode };

export function Fold({ id, verb, summary, startsOpen = false, toggled, toggle, children }: FoldProps) {
  const open = toggled.has(id) !== startsOpen;
  return (
    <>
      <button type="button" className="call h" aria-expanded={open} onClick={() => toggle(id)}>
        <Icon name={open ? "down" : "right"} tone="t3" small />
        <span className="verb cut">{verb}</span>
        {summary}
      </button>
      {open && <div className="unfolded v">{children}</div>}
    </>
  );
}

const VERBS: Record<string, string> = { command: "Run", edit: "Edit", read: "Read" };

export function ToolCalls({ first, more, ...folding }: Folding & { first: Tool; more: Tool[] }) {
  if (more.length === 0) return <Call call={first} {...folding} />;
  const calls = [first, ...more];
  return (
    <Fold
      id={`${first.key}+`}
      verb={VERBS[first.tool] ?? first.name}
      summary={<Summary first={first} calls={calls} />}
      {...folding}
    >
      {calls.map((call) => (
        <div key={call.key}>
          <Call call={call} {...folding} />
        </div>
      ))}
    </Fold>
  );
}

function Call({ call, ...folding }: Folding & { call: Tool }) {
  const { summary, edits, output } = call;
  const long = summary.length > 60 || summary.includes("\n");
  return (
    <Fold
      id={call.key}
      verb={VERBS[call.tool] ?? call.name}
      summary={<Summary first={call} calls={[call]} />}
      startsOpen={call.status === "failed" && !!output}
      {...folding}
    >
      {long && edits.length === 0 && (
        <pre className="block">
          <Visible text={summary} />
        </pre>
      )}
      <Edits edits={edits} />
      {output && edits.length === 0 && (
        <Scroll className="block tool-output">
          <pre className="prose">{plainOutput(output).trimEnd()}</pre>
        </Scroll>
      )}
      {output && edits.length > 0 && call.status === "failed" && <p className="prose sm t2">{output}</p>}
      {!output && edits.length === 0 && <p className="sm t3">No output{call.status === "running" && " yet"}.</p>}
    </Fold>
  );
}

function Summary({ first, calls }: { first: Tool; calls: Tool[] }) {
  const failed = first.status === "failed";
  return (
    <>
      <code className="cut">
        <Visible text={first.summary.slice(0, 300)} />
      </code>
      {calls.length > 1 && <span className="t3">and {calls.length - 1} more</span>}
      <span className="end h tight result">
        {!failed && <Lines stat={editStat(calls.flatMap(({ edits }) => edits))} />}
        {calls.some(({ status }) => status === "running") && <Icon name="running" tone="active" label="Running" />}
        {failed && (
          <>
            <Icon name="failed" tone="fail" />
            <span className="fail">{first.exit_code ? `Exit ${first.exit_code}` : "Failed"}</span>
          </>
        )}
      </span>
    </>
  );
}
