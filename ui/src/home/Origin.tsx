// What a new run starts from, if not just its objective and the tip of a branch.

import type { RunSpec, WorkspaceDetails } from "@contracts";
import { type ReactNode, useId } from "react";
import { Button, ErrorPanel, Icon, Select, Visible } from "../kit";
import { isSettled, isUndecided, useQuery, useRuns } from "../state";

type Kind = "new" | "issue" | "branch" | "pull" | "dirty" | "stack";

/** `named` is an issue, a pull request or a branch, as typed. */
export type Origin = { kind: Kind; named: string; on: string; dirty: boolean };

export const AFRESH: Origin = { kind: "new", named: "", on: "", dirty: false };

const KINDS: [Kind, string][] = [
  ["new", "New work"],
  ["issue", "From an issue"],
  ["pull", "Continue a pull request"],
  ["branch", "Continue a branch"],
  ["dirty", "With my uncommitted edits"],
  ["stack", "On top of a run"],
];

/** Null while something is still to be chosen. */
export function specOfOrigin({ kind, named, on, dirty }: Origin): Partial<RunSpec> | null {
  const name = named.trim();
  const number = /^#?(\d+|https?:\/\/\S+)$/.exec(name)?.[1];
  switch (kind) {
    case "issue":
      return number ? { issue: number, on: on || null } : null;
    case "pull":
      return number ? { pull: number } : null;
    case "branch":
      return name ? { branch: name, include_dirty: dirty } : null;
    case "dirty":
      return { include_dirty: true };
    case "stack":
      return on ? { on } : null;
    default:
      return {};
  }
}

/** A pull request, a branch and a run say themselves where the work starts and lands. */
export const choosesBase = ({ kind, on }: Origin) => !["pull", "branch", "stack"].includes(kind) && !on;

type Props = { details: WorkspaceDetails; origin: Origin; onChange: (origin: Origin) => void };

export function OriginSelect({ details, origin, onChange }: Props) {
  return (
    <Select
      label="Start from"
      value={origin.kind}
      options={KINDS.filter(([kind]) => details.remote || (kind !== "issue" && kind !== "pull"))}
      onChange={(kind) => onChange({ ...AFRESH, kind })}
    />
  );
}

export function OriginFields({ workspace, details, origin, onChange }: Props & { workspace: string }) {
  const { kind } = origin;
  const onGitHub = kind === "issue" || kind === "pull";
  const listed = useQuery(kind === "issue" ? "issue.list" : "pull.list", onGitHub ? { workspace } : null);
  const below = useRuns(
    workspace,
    (run) => (!isSettled(run) && !run.purpose && !run.competing && !isUndecided(run)) || run.id === origin.on,
  );
  const picker = { value: origin.named, onChange: (named: string) => onChange({ ...origin, named }) };
  const stacking = (none: string) => (
    <Select
      label="On top of"
      value={origin.on}
      options={[["", none], ...below.map(({ id, title }) => [id, `On top of “${title}”`] as const)]}
      onChange={(on) => onChange({ ...origin, on })}
    />
  );
  return (
    <section className="origin card v sm" aria-label="Starting point">
      {onGitHub && (
        <Picker
          {...picker}
          label={kind === "issue" ? "Issue" : "Pull request"}
          placeholder="Its number or address, or words of its title"
          choices={listed.data?.map(({ number, title }) => [`#${number}`, title])}
        >
          {kind === "issue" && below.length > 0 && stacking("On no other run")}
        </Picker>
      )}
      {kind === "branch" && (
        <Picker
          {...picker}
          label="Branch to continue"
          placeholder="Its name, here or on the remote"
          choices={details.branches.map((name) => [name, ""])}
        >
          <label className="h tight">
            <input
              type="checkbox"
              checked={origin.dirty}
              onChange={({ target }) => onChange({ ...origin, dirty: target.checked })}
            />
            With its uncommitted edits
          </label>
        </Picker>
      )}
      {kind === "stack" && (
        <div className="h">{stacking(below.length > 0 ? "Choose a run" : "No run is open to build on")}</div>
      )}
      <ErrorPanel error={listed.error}>
        <Button onClick={listed.reload}>Try again</Button>
      </ErrorPanel>
      <p className="xs t3">{NOTES[kind]}</p>
    </section>
  );
}

const NOTES: Partial<Record<Kind, string>> = {
  issue: "The agent gets the issue and its comments, marked as untrusted. Words of your own are optional.",
  pull: "The run starts from its latest commit, and landing pushes to it. Nobody’s commit is overwritten.",
  branch: "The run starts from that branch, in a worktree of its own. Your checkout is left alone.",
  dirty: "The run starts with a copy of what is uncommitted in your checkout, which is left alone.",
  stack: "The run builds on that change and lands after it. It is restacked when that changes or is merged.",
};

const CHOICES_SHOWN = 6;

type PickerProps = {
  label: string;
  placeholder: string;
  value: string;
  /** Each value with its title. Undefined until they are known. */
  choices: [string, string][] | undefined;
  onChange: (value: string) => void;
  children: ReactNode;
};

/** A field that takes anything, and under it the known choices that match what it holds. */
function Picker({ label, placeholder, value, choices, onChange, children }: PickerProps) {
  const id = useId();
  const words = value.trim().toLowerCase();
  const exact = choices?.filter(([choice]) => choice === value.trim() || choice === `#${words}`) ?? [];
  const found = exact.length > 0 ? exact : choices?.filter((choice) => choice.join(" ").toLowerCase().includes(words));
  return (
    <>
      <div className="h wrap">
        <label htmlFor={id} className="t2">
          {label}
        </label>
        <input
          id={id}
          className="field grow"
          spellCheck={false}
          placeholder={placeholder}
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
        {children}
      </div>
      {choices?.length === 0 && <p className="t2">None is open.</p>}
      {!!found?.length && (
        <ul aria-label="Choices">
          {found.slice(0, CHOICES_SHOWN).map(([choice, title]) => (
            <li key={choice}>
              <button type="button" className="h" aria-pressed={exact.length > 0} onClick={() => onChange(choice)}>
                <code className="cut">
                  <Visible text={choice} />
                </code>
                <span className="cut grow">
                  <Visible text={title} />
                </span>
                {exact.length > 0 && <Icon name="tick" />}
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
