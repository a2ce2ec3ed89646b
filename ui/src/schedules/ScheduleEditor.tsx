import type { RunSchedule, RunSpec } from "@contracts";
import { BudgetFields } from "../budget/BudgetFields";
import { Cast } from "../crew/Cast";
import { CrewSelect, useFactories } from "../crew/CrewSelect";
import { crewOf } from "../crew/crew";
import { LANDING } from "../home/Composer";
import { call } from "../host";
import {
  createEdits,
  Field,
  hasUnread,
  PERMISSIONS,
  Saving,
  Select,
  STATUS,
  StateTag,
  takeFocus,
  useEditing,
} from "../kit";
import { announce, useQuery, useStore, useWorkspace } from "../state";
import { NIGHTLY, When } from "./When";

/** `begun` is the definition that the edits began from. */
type Edited = RunSchedule & { begun?: string };

const useEdits = createEdits<Edited>();

const definitionOf = ({ cron, time_zone, run, command, checks, missed, overlap }: RunSchedule) =>
  JSON.stringify([cron, time_zone, run, command, checks, missed, overlap]);

const MISSED = [
  ["run_once", "Run once to make up"],
  ["skip", "Skip them"],
] as const;

const OVERLAP = [
  ["skip", "Skip that time"],
  ["allow", "Start another"],
] as const;

const blank = (workspace: string): RunSchedule => ({
  name: "",
  revision: 0,
  cron: NIGHTLY,
  description: "",
  time_zone: "",
  run: { workspace, objective: "" },
  command: null,
  checks: [],
  missed: "run_once",
  overlap: "skip",
  paused: false,
  next: [],
  firings: [],
});

type Props = { schedule: RunSchedule | undefined; onSaved: (name: string) => void };

export function ScheduleEditor({ schedule, onSaved }: Props) {
  const { edited, ...rest } = useEditing<Edited>(useEdits, schedule);
  const begun = schedule && definitionOf(schedule);
  // A firing or a pause makes a revision too, and is no rival to these edits.
  const revision = (edited?.begun === begun ? schedule : edited)?.revision ?? 0;
  const editing = { ...rest, edited: edited && { ...edited, revision } };
  const workspaces = useStore((state) => state.workspaces);
  const here = useWorkspace()?.id ?? "";
  const form = editing.edited ?? schedule ?? blank(here);
  const { cron, run, command, checks, missed, overlap } = form;
  const time_zone = form.time_zone.trim() || null;
  const edit = (change: Partial<RunSchedule>) => editing.keep({ begun, ...form, ...change });
  const editRun = (change: Partial<RunSpec>) => edit({ run: { ...run, ...change } });
  const preview = useQuery("schedule.preview", { cron, time_zone }, schedule?.next[0]);
  const factories = useFactories(run.workspace);
  const crew = crewOf(run);
  const save = async (revision: number) => {
    const name = form.name.trim();
    await call("schedule.save", { name, cron, time_zone, run, command, checks, missed, overlap }, { revision });
    announce(`Saved the schedule ${name}`);
    onSaved(name);
  };
  const choice = <T extends string>(
    label: string,
    value: T,
    options: readonly (readonly [T, string])[],
    onChange: (value: T) => void,
    help?: string,
  ) => (
    <Field label={label} help={help}>
      {(id) => <Select id={id} label={label} value={value} options={options} onChange={onChange} />}
    </Field>
  );
  return (
    <section className="sheet v editor" aria-label="Schedule">
      <div className="h">
        <h2 className="subject cut">{schedule?.name ?? "New schedule"}</h2>
        {schedule?.paused && <StateTag look={STATUS.paused} />}
      </div>
      <div className="form">
        {!schedule && (
          <Field label="Name">
            {(id) => (
              <input
                id={id}
                ref={takeFocus}
                className="field mono"
                spellCheck={false}
                value={form.name}
                onChange={({ target }) => edit({ name: target.value })}
              />
            )}
          </Field>
        )}
        <Field label="Objective">
          {(id) => (
            <textarea
              id={id}
              rows={2}
              className="field"
              value={run.objective}
              onChange={({ target }) => editRun({ objective: target.value })}
            />
          )}
        </Field>
        <When cron={cron} time_zone={form.time_zone} preview={preview} onChange={edit} />
        {choice(
          "Missed times",
          missed,
          MISSED,
          (missed) => edit({ missed }),
          "Those that pass while the machine sleeps or the supervisor is stopped.",
        )}
        {choice("If still running", overlap, OVERLAP, (overlap) => edit({ overlap }))}
      </div>
      <h3>
        <b>Each run</b>
      </h3>
      <div className="form">
        {choice(
          "Workspace",
          run.workspace,
          workspaces.map(({ id, name }) => [id, name]),
          (workspace) => editRun({ workspace, base: null, target: null }),
        )}
        <Field label="Branch">
          {(id) => (
            <input
              id={id}
              className="field mono"
              spellCheck={false}
              placeholder="The one that is checked out when you save"
              value={run.base ?? ""}
              onChange={({ target }) => editRun({ base: target.value || null, target: null })}
            />
          )}
        </Field>
        <Field label="Who">
          {(id) => (
            <>
              <CrewSelect
                id={id}
                crew={crew}
                factories={factories}
                onChange={(next) => editRun({ ...next, rivals: null })}
              />
              {crew.factory && <Cast workspace={run.workspace} crew={crew} factories={factories} onChange={editRun} />}
            </>
          )}
        </Field>
        {(command !== null || schedule?.command) && (
          <Field label="Command" help="It stands in for the agent. Empty it to use the one above.">
            {(id) => (
              <textarea
                id={id}
                rows={2}
                className="field mono"
                value={command ?? ""}
                onChange={({ target }) => edit({ command: target.value || null })}
              />
            )}
          </Field>
        )}
        {choice(
          "Permissions",
          run.permissions ?? "",
          [["", "The agent’s own"], ...PERMISSIONS],
          (permissions) => editRun({ permissions: permissions || null }),
          "A run that asks waits in Needs you.",
        )}
        {choice("Landing", run.land ? "land" : "review", LANDING, (how) => editRun({ land: how === "land" }))}
        <span>Budget</span>
        <BudgetFields
          label="Budget of each run"
          placeholder="Default"
          budget={run.budget ?? {}}
          onChange={(budget) => editRun({ budget })}
        />
      </div>
      <Saving
        noun="schedule"
        editing={editing}
        ready={!!run.objective.trim() && !preview.error && !hasUnread(run.budget ?? {})}
        save={save}
        remove={{
          keeps: "The runs that it started are kept.",
          act: () => call("schedule.remove", { name: form.name }),
        }}
      />
    </section>
  );
}
