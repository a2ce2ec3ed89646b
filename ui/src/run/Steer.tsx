import type { Operation } from "@contracts";
import { useRef, useState } from "react";
import { clearSent, useDraft } from "../compose/draft";
import { Prompt } from "../compose/Prompt";
import { call } from "../host";
import { Button, ErrorPanel, Icon, useKeys } from "../kit";
import { agentOf, useAction, useLive, useRuntime, visitOf } from "../state";

export function Steer({ operation }: { operation: Operation }) {
  const { id, status } = operation;
  // The reply to a message comes before the announcement of it.
  const [replied, setReplied] = useState(operation);
  const { outbox } = replied.revision > operation.revision ? replied : operation;
  const field = useRef<HTMLTextAreaElement>(null);
  useKeys({ m: () => field.current?.focus() });
  const capabilities = useRuntime(operation.instances.at(-1)?.runtime)?.capabilities;
  const draft = useDraft(id);
  const { run, busy, error, clear } = useAction();
  const spent = operation.approvals.some(({ subject }) => subject.kind === "budget");
  const working = status === "running" || (status === "blocked" && !spent);
  const ready = useLive() && !!draft.text.trim() && !busy;
  const send = (interrupt: boolean) => () =>
    run(async () => {
      setReplied(await call("operation.say", { operation: id, ...draft, interrupt }));
      clearSent(id, draft);
    });
  const joins = capabilities && (capabilities.steer ? "Joins the current turn" : "Delivered when this turn ends");
  const resting =
    status === "verifying" || status === "landing"
      ? "Stops the checks and puts it back to work"
      : spent
        ? "Delivered once the limit is raised"
        : "Puts it back to work";
  const listener = operation.flow && !visitOf(operation)?.role ? "the factory" : agentOf(operation);
  const waiting = outbox.filter(({ from }) => working && from === "person");
  return (
    <>
      {waiting.slice(-3).map((message) => (
        <p key={message.id} className="h tight sm t2">
          <Icon name="queued" tone="t3" small />
          <span className="t3">Not delivered yet</span>
          <span className="cut">{message.text}</span>
        </p>
      ))}
      <ErrorPanel error={error} safe="Your message is kept." onDismiss={clear} />
      <Prompt
        field={field}
        draft={id}
        className="steer"
        label="Message"
        placeholder={`${working ? "Steer" : "Write to"} ${listener}. Type @ to mention a file`}
        files={{ workspace: operation.workspace, operation: id }}
        keys={{ "mod+enter": ready && send(false), "mod+shift+enter": ready && send(working) }}
      >
        {(attaching) => (
          <>
            <span className="xs t3 grow cut">{working ? joins : status !== "queued" && resting}</span>
            {working && (
              <Button
                variant="quiet"
                hint="mod+shift+enter"
                needs="control"
                disabled={!ready || attaching}
                onClick={send(true)}
              >
                Interrupt and send
              </Button>
            )}
            <Button hint="mod+enter" needs="control" disabled={!ready || attaching} onClick={send(false)}>
              Send
            </Button>
          </>
        )}
      </Prompt>
    </>
  );
}
