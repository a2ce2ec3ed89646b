import type { Answer, Subject } from "@contracts";
import { memo } from "react";
import { shallow } from "zustand/shallow";
import { gist } from "../approval/answer";
import { besides, EDGES } from "../flow/words";
import { HandoffCard } from "../handoff/HandoffCard";
import { clock, DECISION, Icon, plainOutput, RiskTag, shortId, Visible, Words } from "../kit";
import { Attached } from "./Attached";
import type { Item, Row } from "./fold";
import { Markdown } from "./Markdown";
import { Fold, type Folding, ToolCalls } from "./ToolCalls";

type Props = Folding & { row: Row; agent: string };

function View({ row: { item, more, continues }, agent, ...folding }: Props) {
  const speaker = speakerOf(item, agent);
  return (
    <div className={`said ${continues ? "continues" : ""}`}>
      <time className="stamp">{!continues && clock(item.at)}</time>
      <div>
        {!continues && speaker && <div className="who">{speaker}</div>}
        {item.kind === "tool" ? <ToolCalls first={item} more={more} {...folding} /> : <Body item={item} {...folding} />}
      </div>
    </div>
  );
}

// Rows are made afresh for each drawing, so they are compared by what they hold.
export const RowView = memo(
  View,
  (a, b) =>
    a.agent === b.agent &&
    a.toggled === b.toggled &&
    a.row.continues === b.row.continues &&
    shallow(a.row.item, b.row.item) &&
    shallow(a.row.more, b.row.more),
);

function speakerOf(item: Item, agent: string) {
  if (item.kind === "message") return { person: "You", reeve: "Reeve", agent }[item.from];
  return ["thinking", "output", "tool"].includes(item.kind) ? agent : null;
}

const ANSWERS: Record<Answer["kind"], string> = {
  allow: "You allowed once",
  proceed: "You approved",
  allow_for_run: "You allowed for this run",
  deny: "You denied",
  reply: "You answered",
  raise: "You raised the limit",
};

function answered({ kind }: Answer, subject: Subject) {
  if (["handoff", "step", "plan"].includes(subject.kind)) return kind === "deny" ? "You refused" : "You approved";
  if (subject.kind !== "budget") return ANSWERS[kind];
  return kind === "deny" ? "You stopped it at" : "You raised the limit after";
}

function Body({ item, ...folding }: Folding & { item: Item }) {
  switch (item.kind) {
    case "message":
      return (
        <>
          {item.from === "person" ? <p className="prose">{item.text}</p> : <Markdown text={item.text} />}
          {item.attachments.map((each, at) => (
            <Attached key={at} attachment={each} />
          ))}
        </>
      );
    case "thinking":
      return (
        <Fold
          id={item.key}
          verb="Think"
          summary={<span className="cut t3">{item.text.slice(0, 200)}</span>}
          {...folding}
        >
          <p className="quote prose sm t2">{item.text}</p>
        </Fold>
      );
    case "output":
      return <pre className="output">{plainOutput(item.text)}</pre>;
    case "answered": {
      const { answer, subject } = item;
      const words = answer.kind === "reply" ? answer.answers.join("\n") : answer.kind === "deny" && answer.reason;
      const about = <Visible text={gist(subject)} />;
      return (
        <>
          <div className="event h">
            <Icon name={answer.kind === "deny" ? "cancelled" : "tick"} small />
            {answered(answer, subject)}
            {!["command", "edit", "tool"].includes(subject.kind) ? (
              <span className="cut t3">{about}</span>
            ) : (
              <code className="cut">{about}</code>
            )}
          </div>
          {words && <p className="quote prose words">{words}</p>}
        </>
      );
    }
    case "checkpoint":
      return (
        <div className="event h">
          <Icon name="checkpoint" />
          Checkpoint {item.number}
          <code className="xs t3">{shortId(item.commit)}</code>
          <hr />
        </div>
      );
    case "step":
      return (
        <div className="event h step-begins">
          <Icon name={item.edge === "loop" || item.edge === "reopened" ? "loop" : "arrow"} />
          <b className="cut">{item.step}</b>
          <span className="cut">{besides(item.step, { role: item.role, kind: item.step_kind })}</span>
          <span className="cut t3">{item.profile}</span>
          {EDGES[item.edge] && <span className="tag">{EDGES[item.edge]}</span>}
          <hr />
        </div>
      );
    case "handoff":
      return <HandoffCard handoff={item.handoff} />;
    case "verdict":
      return (
        <div className="verdict-row card">
          <div className="h">
            <Icon name={DECISION[item.decision].icon} tone={DECISION[item.decision].tone} />
            <b>{DECISION[item.decision].word}</b>
            <RiskTag risk={item.risk} long />
            <span className="end xs t3 cut">measured by Reeve</span>
          </div>
          {item.summary && (
            <p className="prose sm t2 words">
              <Words text={item.summary} />
            </p>
          )}
        </div>
      );
    case "notice":
      return (
        <div className="event notice">
          {item.level === "info" ? (
            <Icon name="minus" tone="t3" />
          ) : item.level === "warning" ? (
            <Icon name="flag" tone="attention" label="Warning" />
          ) : (
            <Icon name="failed" tone="fail" label="Error" />
          )}
          <p className="prose">
            <Words text={item.text} />
          </p>
        </div>
      );
    default:
      return null;
  }
}
