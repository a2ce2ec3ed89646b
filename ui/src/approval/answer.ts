import type { Answer, Approval, Subject } from "@contracts";
import { usedOf } from "../budget/words";
import { call, toApiError } from "../host";
import { plural } from "../kit";
import { announce } from "../state";

/** The first answer stands. Coming second is no fault of the person's, so it is not shown as one. */
export async function answer({ id }: Approval, given: Answer) {
  try {
    await call("approval.answer", { approval: id, answer: given });
  } catch (thrown) {
    if (toApiError(thrown).code !== "already_answered") throw thrown;
    announce("That request was already answered elsewhere. The first answer stands.");
  }
}

/** Follows an agent's name. */
export function wish(subject: Subject): string {
  switch (subject.kind) {
    case "command":
      return "wants to run a command";
    case "edit":
      return `wants to edit ${plural(subject.files.length, "file")}`;
    case "question":
      return subject.questions.length === 1 ? "has a question" : `has ${subject.questions.length} questions`;
    case "budget":
      return "was stopped at a limit";
    case "handoff":
      return "has a handoff for you to approve";
    case "step":
      return `needs your decision at ${subject.step}`;
    case "plan":
      return "has a plan for you to approve";
    default:
      return "wants to use a tool";
  }
}

/** What a request is about, in one line. */
export function gist(subject: Subject): string {
  switch (subject.kind) {
    case "command":
      return subject.command.replaceAll("\n", " ↵ ");
    case "edit":
      return subject.files.map(({ path }) => path).join(", ");
    case "tool":
      return subject.name;
    case "question":
      return subject.questions.map(({ text }) => text).join(" ");
    case "budget":
      return usedOf(subject.gauge);
    case "handoff":
      return subject.handoff.report?.summary ?? "";
    case "step":
      return subject.prompt || subject.step;
    case "plan":
      return subject.text.trim().replace(/^#+ /, "").split("\n", 1).join();
    default:
      return "";
  }
}

const GRANTS: Record<string, string> = {
  command: "this exact command again",
  edit: "every further edit",
  tool: "every further use of this tool",
};

/** What "allow for this run" would let through unasked, where no pattern says so. */
export const grantOf = ({ subject: { kind }, patterns, sensitive }: Approval) =>
  patterns.length === 0 && !sensitive && GRANTS[kind]
    ? `Allowing it for this run also covers ${GRANTS[kind]}.`
    : undefined;

type Yes = { words: string; given: Answer };

/** The ways to say yes: the usual one, and perhaps another. */
export function waysToAllow({ subject, patterns, sensitive }: Approval): [Yes, Yes?] {
  const once: Yes = { words: "Allow once", given: { kind: "allow" } };
  if (subject.kind === "plan")
    return [
      { ...once, words: "Approve plan" },
      { words: "Approve, and ask as it goes", given: { kind: "proceed", permissions: "smart" } },
    ];
  if (!GRANTS[subject.kind]) return [{ ...once, words: "Approve" }];
  if (sensitive) return [once];
  const always: Yes = { words: "Allow for this run", given: { kind: "allow_for_run" } };
  return patterns.length > 0 ? [always, once] : [once, always];
}

/** The way to say no that ⇧N opens. An outright one ends something, and has no note. */
export const OTHER_REFUSALS: Record<string, { words: string; outright: boolean }> = {
  permission: { words: "Deny with a note", outright: false },
  handoff: { words: "Fail the step", outright: true },
  plan: { words: "Cancel the run", outright: true },
};
