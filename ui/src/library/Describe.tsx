import type { FactoryDraft } from "@contracts";
import { useState } from "react";
import { clearSent, editDraft, useDraft } from "../compose/draft";
import { call } from "../host";
import { Button, ErrorPanel } from "../kit";
import { useAction } from "../state";
import { AgentField } from "./AgentField";
import { ROLE_TOOLS, USUAL_TOOLS } from "./kinds";
import { focusFirst, Sheet } from "./Sheet";
import { ToolTicks } from "./Ticks";

const WORDS = "describe a factory";

type Props = { workspace: string; onStarted: (draft: FactoryDraft) => void; onClose: () => void };

export function DescribeDialog({ workspace, onStarted, onClose }: Props) {
  const words = useDraft(WORDS);
  const [allowed, setAllowed] = useState(USUAL_TOOLS);
  const [profile, setProfile] = useState("");
  const { run, busy, error } = useAction();
  const ready = !!words.text.trim() && !busy;
  const start = () =>
    run(async () => {
      onStarted(
        await call("factory.describe", { workspace, description: words.text, allowed, profile: profile || null }),
      );
      clearSent(WORDS, words);
      onClose();
    });
  return (
    <Sheet
      title="Describe a factory"
      onClose={onClose}
      onSubmit={ready && start}
      buttons={
        <Button variant="primary" needs="admin" hint="mod+enter" disabled={!ready} onClick={start}>
          Write a draft
        </Button>
      }
    >
      <textarea
        ref={focusFirst}
        className="field"
        rows={5}
        aria-label="Way of working"
        placeholder="One agent writes a failing test, another fixes it, and I approve the plan first"
        value={words.text}
        onChange={({ target }) => editDraft(WORDS, { text: target.value })}
      />
      <div className="form">
        <span>It may</span>
        <ToolTicks label="Allowed tools" offered={[...ROLE_TOOLS, "command"]} tools={allowed} onChange={setAllowed} />
        <AgentField profile={profile} onChange={setProfile} />
      </div>
      <p className="sm t2">Reeve checks the draft against these tools. It cannot run until you have saved it.</p>
      <ErrorPanel error={error} safe="Your description is kept." />
    </Sheet>
  );
}
