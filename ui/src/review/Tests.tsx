import type { FailureKind, TestSummary } from "@contracts";
import { count, Visible } from "../kit";

const KINDS: Record<FailureKind, string> = { new: "New", old: "On target", flaky: "Flaky", quarantined: "Quarantined" };

export const tallyOf = ({ passed, failed, skipped }: TestSummary) =>
  Object.entries({ passed, failed, skipped })
    .flatMap(([word, tests]) => (tests > 0 ? `${count(tests)} ${word}` : []))
    .join(", ") || "No tests";

/** A check's report, test by test. In `brief`, only the first failures, by name. */
export function Tests({ tests, brief }: { tests: TestSummary | null; brief?: boolean }) {
  if (!tests) return null;
  const listed = brief ? tests.failures.slice(0, 3) : tests.failures;
  return (
    <div className={`review-tests ${brief ? "brief" : ""}`}>
      <p className="t3">{tallyOf(tests)}</p>
      {listed.map(({ name, kind, message }, at) => (
        <div key={at}>
          <p className="h">
            <span className={`tag ${kind === "new" ? "fail" : ""}`}>{KINDS[kind]}</span>
            <code className={brief ? "cut" : "prose"}>
              <Visible text={name} />
            </code>
          </p>
          {!brief && message && (
            <pre className="quote prose t2">
              <Visible text={message} />
            </pre>
          )}
        </div>
      ))}
      {listed.length > 0 && tests.failed > listed.length && (
        <p className="t3">and {count(tests.failed - listed.length)} more</p>
      )}
    </div>
  );
}
