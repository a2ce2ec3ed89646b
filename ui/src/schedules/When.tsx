import type { SchedulePreview } from "@contracts";
import { useId } from "react";
import { Button, Field, Words } from "../kit";
import type { Query } from "../state";
import { HOST } from "../state";

const COMMON = {
  Hourly: "0 * * * *",
  Nightly: "0 2 * * *",
  Weekdays: "0 9 * * MON-FRI",
  Mondays: "0 9 * * MON",
};

export const NIGHTLY = COMMON.Nightly;

type Times = { cron: string; time_zone: string };

type Props = Times & { preview: Query<SchedulePreview>; onChange: (change: Partial<Times>) => void };

/** Rows of a `.form`: the expression and its time zone, with the times that the supervisor reads from them. */
export function When({ cron, time_zone, preview: { latest, error }, onChange }: Props) {
  const id = useId();
  return (
    <>
      <Field label="When" help="Cron: minute, hour, day of the month, month, day of the week.">
        {(field) => (
          <div className="h tight wrap">
            <input
              id={field}
              className="field mono grow cron"
              spellCheck={false}
              aria-describedby={`${id}next`}
              value={cron}
              onChange={({ target }) => onChange({ cron: target.value })}
            />
            {Object.entries(COMMON).map(([words, expression]) => (
              <Button key={words} variant="quiet" onClick={() => onChange({ cron: expression })}>
                {words}
              </Button>
            ))}
          </div>
        )}
      </Field>
      <Field label="Time zone">
        {(field) => (
          <>
            <input
              id={field}
              className="field mono"
              list={`${id}zones`}
              spellCheck={false}
              placeholder={`${HOST ?? "This machine"}’s${!time_zone && latest ? `: ${latest.time_zone}` : ""}`}
              value={time_zone}
              onChange={({ target }) => onChange({ time_zone: target.value })}
            />
            <datalist id={`${id}zones`}>{ZONES}</datalist>
          </>
        )}
      </Field>
      <span>Next times</span>
      <output id={`${id}next`} className="next-times block" aria-label="Next times">
        {error ? (
          <span className="attention">
            <Words text={[error.message, error.hint].filter(Boolean).join("\n")} />
          </span>
        ) : (
          latest && (
            <>
              <span className="cut" title={latest.description}>
                {latest.description}
              </span>
              {latest.next.map((at) => (
                <code key={at} className="t2">
                  {timeIn(latest.time_zone, at)}
                </code>
              ))}
            </>
          )
        )}
      </output>
    </>
  );
}

const ZONES = Intl.supportedValuesOf("timeZone").map((zone) => <option key={zone} value={zone} />);

const PARTS = {
  weekday: "short",
  day: "2-digit",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
} as const;

function timeIn(timeZone: string, at: number) {
  try {
    return new Date(at).toLocaleString("en-GB", { ...PARTS, timeZone });
  } catch {
    // The supervisor may know a zone that the web view does not.
    return new Date(at).toLocaleString("en-GB", PARTS);
  }
}
