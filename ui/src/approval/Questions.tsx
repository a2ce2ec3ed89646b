import type { Approval, Question } from "@contracts";
import { useId, useRef, useState } from "react";
import { Button, ErrorPanel, Hint, onKeys, useKeys, Visible } from "../kit";
import { useAction } from "../state";
import { answer } from "./answer";

type Reply = { chosen: string[]; typed: string };

const NO_REPLY: Reply = { chosen: [], typed: "" };

type Props = {
  approval: Approval;
  questions: Question[] /** Whether the keyboard answers this one. */;
  keyed: boolean;
  onAnswer?: () => void;
};

export function Questions({ approval, questions, keyed, onAnswer }: Props) {
  const [replies, setReplies] = useState(() => questions.map(() => NO_REPLY));
  const { run, busy, error } = useAction();
  const group = useId();
  const answers = replies.map(({ chosen, typed }) => [...chosen, typed.trim()].filter(Boolean).join(", "));
  const ready = answers.every(Boolean) && !busy;
  const send = (given: Parameters<typeof answer>[1]) => {
    onAnswer?.();
    void run(() => answer(approval, given));
  };
  const submit = () => ready && send({ kind: "reply", answers });
  const pick = (at: number, option: string) => {
    const { chosen, typed } = replies[at] ?? NO_REPLY;
    const toggled = chosen.includes(option) ? chosen.filter((each) => each !== option) : [...chosen, option];
    setReplies(
      replies.with(at, questions[at]?.multiple ? { chosen: toggled, typed } : { chosen: [option], typed: "" }),
    );
  };
  const type = (at: number, typed: string) =>
    setReplies(replies.with(at, { chosen: questions[at]?.multiple ? (replies[at] ?? NO_REPLY).chosen : [], typed }));
  // The options are numbered straight through, so that a digit means one thing.
  const numbered = questions.flatMap(({ options }, at) => options.map((option) => ({ at, option }))).slice(0, 9);
  useKeys(Object.fromEntries(numbered.map(({ at, option }, index) => [index + 1, () => pick(at, option)])), keyed);
  const form = useRef<HTMLDivElement>(null);
  const write = () => form.current?.querySelectorAll<HTMLElement>(".field")[Math.max(0, answers.indexOf(""))]?.focus();
  return (
    <div ref={form} className="v">
      {questions.map(({ text, options, multiple }, at) => (
        <fieldset key={at} className="question">
          <legend className="prose">
            <Visible text={text} />
          </legend>
          {options.map((option, index) => {
            const digit = numbered.findIndex((each) => each.at === at && each.option === option) + 1;
            return (
              <label key={index} className="h">
                <input
                  type={multiple ? "checkbox" : "radio"}
                  name={`${group}-${at}`}
                  checked={replies[at]?.chosen.includes(option)}
                  onChange={() => pick(at, option)}
                />
                <span className="prose">
                  <Visible text={option} />
                </span>
                {keyed && digit > 0 && <Hint chord={String(digit)} />}
              </label>
            );
          })}
          <input
            className="field"
            aria-label="Your answer"
            placeholder={options.length > 0 ? "Or in your own words" : "Your answer"}
            value={replies[at]?.typed}
            onChange={({ target }) => type(at, target.value)}
            onKeyDown={onKeys({ enter: submit, "mod+enter": submit })}
          />
        </fieldset>
      ))}
      <ErrorPanel error={error} />
      <div className="h right">
        {keyed && (
          <Button variant="quiet" keys="w" needs="decide" onClick={write}>
            Write
          </Button>
        )}
        <Button
          keys={keyed ? "n" : undefined}
          needs="decide"
          disabled={busy}
          onClick={() => send({ kind: "deny", reason: null })}
        >
          Decline
        </Button>
        <Button variant="primary" keys={keyed ? "y" : undefined} needs="decide" disabled={!ready} onClick={submit}>
          Send answer
        </Button>
      </div>
    </div>
  );
}
