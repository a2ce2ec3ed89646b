import type { FactoryDraft } from "@contracts";
import { useEffect } from "react";
import { stream } from "../host";
import { Button, costOf, ErrorPanel, Facts, moment, Part, State, visible } from "../kit";
import { go, useLive, useOperation, useQuery, useStore } from "../state";
import { TOOLS } from "./kinds";
import { DRAFTS } from "./words";

const ATTEMPTS = 3;

/** Every draft, read again whenever one that is being written moves on. */
export function useDrafts() {
  const { data, error, reload } = useQuery("factory.drafts", {});
  const live = useLive();
  const writing = (data ?? []).flatMap(({ status, operation }) => (status === "writing" ? operation : [])).join(" ");
  useEffect(() => {
    const stops =
      writing && live
        ? writing.split(" ").map((draft) => stream("factory.follow_draft", { draft }, reload, reload))
        : [];
    return () => {
      for (const stop of stops) stop();
    };
  }, [writing, live, reload]);
  return { all: data ?? [], known: !!data || !!error, reload };
}

export function DraftDetails({ draft }: { draft: FactoryDraft }) {
  const { operation } = useOperation(draft.operation);
  return (
    <Part>
      <p className="quote prose">{visible(draft.description)}</p>
      <Facts
        facts={{
          State: <State look={DRAFTS[draft.status]} />,
          Allowed: draft.allowed.map((tool) => TOOLS[tool]).join(" · ") || "Only reading",
          "Written by": operation?.profile,
          Cost: operation && <code>{costOf(operation.usage)}</code>,
          Asked: <code>{moment(draft.at)}</code>,
        }}
      />
    </Part>
  );
}

/** What the agent of an errand is doing, with the way to its run. */
export function Errand({ id, says }: { id: string; says: string }) {
  const status = useStore(({ operations }) => operations.get(id)?.status);
  const doing = useStore(({ activity }) => activity.get(id));
  const waits = status === "blocked" || status === "interrupted" || status === "paused";
  return (
    <div className="empty errand">
      <div role="status">
        <State
          look={
            waits
              ? { icon: "blocked", tone: "attention", word: "Its agent waits for you" }
              : { icon: "running", tone: "active", word: says }
          }
        />
      </div>
      <p className="cut sm t3">{doing && !waits && visible(`${doing.verb} ${doing.object}`)}</p>
      <Button onClick={() => go({ screen: "run", operation: id })}>Open its run</Button>
    </div>
  );
}

export function DraftProgress({ draft: { operation, status, attempts, failure } }: { draft: FactoryDraft }) {
  if (status === "writing") {
    const says = attempts === 0 ? "An agent is writing it" : `Correcting it: attempt ${attempts + 1} of ${ATTEMPTS}`;
    return <Errand id={operation} says={says} />;
  }
  return (
    <div className="empty">
      {failure ? <ErrorPanel error={failure} /> : <p>The agent wrote nothing that can be read as a factory.</p>}
      <Button onClick={() => go({ screen: "run", operation })}>Open its run</Button>
    </div>
  );
}
