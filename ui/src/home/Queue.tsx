import type { Answer } from "@contracts";
import { useRef } from "react";
import { answer, gist, OTHER_REFUSALS, waysToAllow } from "../approval/answer";
import { Note } from "../approval/Note";
import { Questions } from "../approval/Questions";
import { Refusal } from "../approval/Refusal";
import { Request } from "../approval/Request";
import { useSeen } from "../approval/seen";
import { OtherAnswers, raiseAsProposed, STOP_FOR_GOOD } from "../budget/BudgetStop";
import { Raise, raiseAhead } from "../budget/Raise";
import { inWords, usedOf } from "../budget/words";
import { call } from "../host";
import {
  Button,
  Confirm,
  ErrorPanel,
  FEEDBACK,
  Icon,
  Keys,
  type Look,
  Since,
  STATUS,
  useInspector,
  useKeys,
  Visible,
} from "../kit";
import { sendable, sendBack, sync } from "../pull/actions";
import { interrupt, pause } from "../runs/actions";
import { Outcome } from "../runs/Outcome";
import {
  agentOf,
  dismiss,
  type Need,
  openRun,
  PURPOSES,
  useAction,
  useLive,
  useStore,
  useWorkspaceName,
} from "../state";
import { LandAll } from "./LandAll";
import type { Selection } from "./selection";

export const KINDS: Record<Need["kind"], Look> = {
  ...STATUS,
  permission: { ...STATUS.blocked, word: "Permission" },
  question: { ...STATUS.blocked, word: "Question" },
  budget: { ...STATUS.blocked, word: "Budget spent" },
  handoff: { ...STATUS.blocked, word: "Handoff" },
  step: { ...STATUS.blocked, word: "Decision" },
  plan: { ...STATUS.blocked, word: "Plan" },
  feedback: FEEDBACK,
  silent: { icon: "flag", tone: "attention", word: "Silent" },
  nearing: { icon: "flag", tone: "attention", word: "Near a limit" },
};

/** The item whose second step is open: a note to the agent, or a confirmation. `outright` refuses a handoff for good. */
export type Followup = {
  key: string | null;
  outright: boolean;
  open: (key: string | null, outright?: boolean) => void;
};

type Props = { needs: Need[]; selection: Selection; followup: Followup };

export function Queue({ needs, selection, followup }: Props) {
  const { selected } = selection;
  const list = useRef<HTMLUListElement>(null);
  // Focus selects, and tells a screen reader which item the keys now answer.
  const move = (by: number) => list.current?.querySelectorAll<HTMLElement>(".what")[selection.neighbour(by)]?.focus();
  useKeys(
    { j: () => move(1), k: () => move(-1), enter: selected && (() => openRun(selected.operation)) },
    needs.length > 0,
  );
  return (
    <section aria-label="Needs you">
      <div className="heading h">
        <h2 className={needs.length > 0 ? "" : "calm"}>{needs.length > 0 ? "Needs you" : "Nothing needs you"}</h2>
        {needs.length > 0 && (
          <>
            <span className="t3">{needs.length}</span>
            <span className="end h xs t3 legend">
              <Keys keys="j k" /> <span>move</span> <Keys keys="enter" /> open
            </span>
          </>
        )}
        <LandAll needs={needs} />
      </div>
      {needs.length > 0 && (
        <ul ref={list} className="queue card">
          {needs.map((need, index) => (
            <Item
              key={need.key}
              need={need}
              on={need === selected}
              select={() => need !== selected && selection.select(index)}
              expectAnswer={selection.expectAnswer}
              followup={followup}
            />
          ))}
        </ul>
      )}
    </section>
  );
}

type ItemProps = { need: Need; on: boolean; select: () => void; expectAnswer: () => void; followup: Followup };

function Item({ need, on, select, expectAnswer, followup }: ItemProps) {
  const { kind, operation, approval, gauge } = need;
  const workspace = useWorkspaceName(operation.workspace);
  const parent = useStore(({ operations }) => operations.get(operation.parent ?? "")?.title);
  const inspected = useInspector(({ shown }) => shown);
  const { run, busy, error } = useAction();

  const settling = (work: () => Promise<unknown>) => {
    select();
    expectAnswer();
    return work();
  };
  const act = (work: () => Promise<unknown>) => () => run(() => settling(work));
  const give = (given: Answer) => act(async () => approval && answer(approval, given));
  const more = (outright = false) => {
    select();
    followup.open(need.key, outright);
  };
  const close = () => followup.open(null);
  const resume = act(() => call("operation.resume", { operation: operation.id }));
  const following = on && followup.key === need.key;
  const keyed = on && !following;
  const unseen = !useSeen(on ? need.key : null) && on && !!approval && kind !== "question";
  const [usual, other] = approval ? waysToAllow(approval) : [];
  const refusal = OTHER_REFUSALS[kind];
  // Only the selected request is shown in full, so only it can be allowed.
  const approve: [string, () => void] = on && usual ? [usual.words, give(usual.given)] : ["Show", select];
  const items = sendable(operation);
  const mending: [string, () => void][] = [];
  if (items.length > 0) mending.push(["Send back", more]);
  else if (operation.upstream?.pull?.conflicts) mending.push(["Sync", act(() => sync(operation.id))]);
  const choices: Record<Need["kind"], [string, () => void][]> = {
    permission: [["Deny", give({ kind: "deny", reason: null })], approve],
    plan: [["Revise", more], approve],
    handoff: [["Send back", more], approve],
    step: [["Reject", more], approve],
    question: on ? [] : [["Answer", select]],
    budget: [
      ["Stop", more],
      ["Raise", act(async () => approval && raiseAsProposed(approval))],
    ],
    silent: [
      ["Interrupt", act(() => interrupt(operation.id))],
      ["Open", () => openRun(operation)],
    ],
    nearing: [
      ["Pause", act(() => pause(operation.id))],
      ["Raise", more],
    ],
    review: [
      ["Send back", more],
      ["Review", () => openRun(operation)],
    ],
    feedback: [...mending, ["Review", () => openRun(operation)]],
    interrupted: [
      ["Cancel", more],
      ["Resume", resume],
    ],
    failed: [
      ["Dismiss", act(async () => dismiss(need.key))],
      ["Resume", resume],
    ],
  };
  const answers = choices[kind];
  useKeys(
    {
      "shift+y": other && !unseen && give(other.given),
      "shift+n": () => more(refusal?.outright),
    },
    useLive() && keyed && !!refusal,
  );

  const look = KINDS[kind];
  return (
    <li className={`ask ${on ? "on" : ""}`} aria-current={on} aria-label={`${look.word}: ${operation.title}`}>
      <div className="ask-line">
        <span className={`kind h tight ${look.tone}`}>
          <Icon name={look.icon} tone={look.tone} />
          <span className="roomy">{look.word}</span>
        </span>
        <button
          type="button"
          className="what"
          onFocus={select}
          onClick={({ detail }) => (detail === 1 ? select() : openRun(operation))}
        >
          <span className="h">
            <b className="cut">{operation.title}</b>
            {operation.competing && <span className="tag">Entrant</span>}
            {operation.purpose && <span className="tag">{PURPOSES[operation.purpose]}</span>}
            {operation.clashes.length > 0 && <span className="tag attention">Would conflict</span>}
            <span className="cut sm t3">{[agentOf(operation), parent, workspace].filter(Boolean).join(" in ")}</span>
          </span>
          <span className="cut about">
            {on && kind === "question" ? "Waits for your answer" : <About need={need} />}
          </span>
        </button>
        <time className="mono xs t3 right">
          <Since at={need.since} />
        </time>
        <span className="answers h">
          {answers.map(([words, press], at) => {
            const right = at === answers.length - 1;
            return (
              <Button
                key={words}
                variant={keyed && right ? "primary" : undefined}
                keys={keyed ? (right ? "y" : "n") : undefined}
                needs="decide"
                disabled={busy || (right && unseen)}
                onClick={press}
              >
                {words}
              </Button>
            );
          })}
        </span>
      </div>
      <div className="ask-more v">
        {on && approval && !inspected && <Request approval={approval} worktree={operation.worktree} />}
        {on && approval?.subject.kind === "question" && (
          <Questions approval={approval} questions={approval.subject.questions} keyed onAnswer={expectAnswer} />
        )}
        {keyed && refusal && !inspected && (
          <div className="h wrap right">
            <Button variant="quiet" hint="shift+n" needs="decide" onClick={() => more(refusal.outright)}>
              {refusal.words}
            </Button>
            {other && (
              <Button variant="quiet" hint="shift+y" needs="decide" disabled={unseen} onClick={give(other.given)}>
                {other.words}
              </Button>
            )}
          </div>
        )}
        {keyed && approval?.subject.kind === "budget" && (
          <OtherAnswers approval={approval} subject={approval.subject} keyed onAnswer={expectAnswer} />
        )}
        {following && approval && kind === "budget" && (
          <Confirm
            boxed
            {...STOP_FOR_GOOD}
            act={() => settling(() => answer(approval, { kind: "deny", reason: null }))}
            onClose={close}
          />
        )}
        {following && gauge && (
          <Raise
            gauge={gauge}
            send={(limit) => settling(() => raiseAhead(operation.id, gauge)(limit))}
            onClose={close}
          />
        )}
        {following && approval && kind !== "budget" && (
          <Refusal approval={approval} outright={followup.outright} onAnswer={expectAnswer} onClose={close} />
        )}
        {following && kind === "review" && (
          <Note
            label="What should change?"
            verb="Send back"
            send={(note) => settling(() => call("review.send", { operation: operation.id, note }))}
            onClose={close}
          />
        )}
        {following && kind === "feedback" && (
          <Note
            label="Anything to add? (optional)"
            verb="Send back"
            send={(note) => settling(() => sendBack(operation.id, items, note))}
            onClose={close}
          />
        )}
        {following && kind === "interrupted" && (
          <Confirm
            boxed
            says="Cancel this run? Its worktree and checkpoints are kept, and you can resume it later."
            yes="Cancel run"
            no="Keep it"
            act={() => settling(() => call("operation.halt", { operation: operation.id, halt: "cancel" }))}
            onClose={close}
          />
        )}
        <ErrorPanel error={error} />
      </div>
    </li>
  );
}

const VERBS: Record<string, string> = { command: "Wants to run", edit: "Wants to edit", tool: "Wants to use" };

function About({ need: { approval, operation, gauge } }: { need: Need }) {
  if (gauge) return `Has used ${usedOf(gauge)}, and will be stopped at the limit`;
  if (approval?.subject.kind === "budget") {
    const { gauge: reached, proposed } = approval.subject;
    return `Stopped at ${usedOf(reached)}. Raising makes that ${inWords(reached.measure, proposed)}`;
  }
  if (!approval) return <Outcome operation={operation} sized />;
  const verb = VERBS[approval.subject.kind];
  const text = <Visible text={gist(approval.subject)} />;
  return verb ? (
    <>
      {verb} <code>{text}</code>
    </>
  ) : (
    text
  );
}
