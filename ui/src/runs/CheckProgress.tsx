import type { CheckRun } from "@contracts";
import { age, Meter, useEvery, visible } from "../kit";

type Props = { check: CheckRun };

function useElapsed({ status, started_at }: CheckRun) {
  const running = status === "running" && !!started_at;
  const now = useEvery(running ? 1000 : null);
  return running ? Math.max(0, now - started_at) : null;
}

/** How long a running check has yet to go, if it has run before. */
export function TimeLeft({ check }: Props) {
  const elapsed = useElapsed(check);
  if (elapsed === null) return null;
  if (!check.expected_ms) return `${age(elapsed)} so far`;
  const left = check.expected_ms - elapsed;
  return left > 0 ? `about ${age(left + 999)} left` : `${age(elapsed)} so far, usually ${age(check.expected_ms)}`;
}

/** Under a check's line: its progress, what it waits for, or why it did not run. */
export function CheckProgress({ check }: Props) {
  const elapsed = useElapsed(check);
  if (elapsed === null) return check.note && <p className="check-progress prose xs t3">{visible(check.note)}</p>;
  return (
    <div className="check-progress h xs t3">
      <Meter calm share={check.expected_ms ? elapsed / check.expected_ms : null} />
      <TimeLeft check={check} />
    </div>
  );
}
