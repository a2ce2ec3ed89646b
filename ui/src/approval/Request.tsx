import type { Subject } from "@contracts";
import { HandoffCard, Said } from "../handoff/HandoffCard";
import { Visible } from "../kit";
import { splitHidden } from "../kit/text";
import { Edits } from "./Edits";
import "./approval.css";

/** Exactly what will happen if a request is allowed. Nothing is shortened, and no character hides. */
export function Request({ subject, worktree }: { subject: Subject; worktree: string }) {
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
    default:
      return null;
  }
}
