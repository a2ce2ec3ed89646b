import type { Operation } from "@contracts";
import { confirmLink, Facts, Glyph, lookOf, Part, Visible, visible } from "../kit";
import { RunLink } from "../runs/RunLink";
import { useRuns } from "../state";

/** The issue that a run was started from, and its place in a stack. */
export function Related({ operation: { id, workspace, issue, stack } }: { operation: Operation }) {
  const above = useRuns(workspace, (run) => run.stack?.on === id && !run.purpose);
  if (!issue && !stack && above.length === 0) return null;
  return (
    <Part title="Related work">
      <Facts
        facts={{
          Issue: issue && (
            <button type="button" className="link" title={visible(issue.url)} onClick={() => confirmLink(issue.url)}>
              #{issue.number} <Visible text={issue.title} />
            </button>
          ),
          "Stacked on": stack && <RunLink id={stack.on} />,
          "On top":
            above.length > 0 &&
            above.map((run) => (
              <div key={run.id} className="h tight">
                <RunLink id={run.id} />
                <Glyph look={lookOf(run)} />
              </div>
            )),
        }}
      />
      {stack && <p>It lands after that run, and is restacked when that changes or is merged.</p>}
    </Part>
  );
}
