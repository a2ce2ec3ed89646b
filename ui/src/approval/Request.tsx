import type { Approval, Subject } from "@contracts";
import { HandoffCard, Said, Summary } from "../handoff/HandoffCard";
import { Visible } from "../kit";
import { splitHidden } from "../kit/text";
import { Edits } from "./Edits";
import { Grant } from "./Grants";
import "./approval.css";

/** Exactly what will happen if a request is allowed. Nothing is shortened, and no character hides. */
export function Request({
  approval: { subject, patterns, sensitive },
  worktree,
}: {
  approval: Approval;
  worktree: string;
}) {
  return (
    <>
      <Asked subject={subject} worktree={worktree} />
      {sensitive && (
        <p className="sm">
          <span className="attention">This file may hold secrets, so you are asked every time.</span>
        </p>
      )}
      {patterns.length > 0 && (
        <div className="sm t2">
          Allowing it for this run also covers:
          <ul className="quote">
            {patterns.map((pattern) => (
              <li key={pattern}>
                <Grant grant={pattern} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

function Asked({ subject, worktree }: { subject: Subject; worktree: string }) {
  switch (subject.kind) {
    case "command":
      return (
        <>
          <pre className="block exact">
            <Visible text={subject.command} />
          </pre>
          {subject.command.includes("\n") && (
            <p className="sm t2">{subject.command.split("\n").length} lines, all of which will run.</p>
          )}
          {subject.cwd && subject.cwd !== worktree && (
            <p className="sm t2 prose">
              In{" "}
              <code>
                <Visible text={subject.cwd} />
              </code>
            </p>
          )}
          {splitHidden(subject.command).length > 1 && (
            <p className="sm">
              <span className="attention">
                Take care: it holds invisible or reordering characters, shown here by their code points.
              </span>
            </p>
          )}
        </>
      );
    case "edit":
      return <Edits edits={subject.files} />;
    case "tool":
      return (
        <pre className="block exact">
          <b>
            <Visible text={subject.name} />
          </b>
          {"\n"}
          <Visible text={subject.input} />
        </pre>
      );
    case "handoff":
      return <HandoffCard handoff={subject.handoff} pending />;
    case "step":
      return <Said text={subject.prompt} />;
    case "plan":
      return (
        <>
          <div className="plan">
            <Summary text={subject.text} />
          </div>
          <p className="sm t2">
            It has changed nothing yet. Once you approve, it works without asking, inside the sandbox.
          </p>
        </>
      );
    default:
      return null;
  }
}
