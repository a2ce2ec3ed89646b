import type { ApiError, CheckRun } from "@contracts";
import { useEffect, useState } from "react";
import { stream } from "../host";
import { Button, ErrorPanel } from "../kit";
import { Checks } from "../runs/facts";

type Progress = { checks: CheckRun[]; error: ApiError | null; done: boolean };

/** Runs settings on the checked-out branch without saving them. Leaving the screen ends the trial. */
export function useTrial(workspace: string, text: string) {
  const [trying, setTrying] = useState<string | null>(null);
  const [progress, setProgress] = useState<Progress>({ checks: [], error: null, done: false });
  useEffect(() => {
    if (trying === null) return;
    setProgress({ checks: [], error: null, done: false });
    return stream(
      "workspace.try",
      { workspace, text: trying },
      ({ checks }) => setProgress({ checks, error: null, done: false }),
      (error) => {
        setProgress(({ checks }) => ({ checks, error, done: true }));
        setTrying(null);
      },
    );
  }, [workspace, trying]);
  const stop = () => {
    setTrying(null);
    setProgress({ checks: [], error: null, done: false });
  };
  return {
    failed: progress.checks.some(({ status }) => status === "failed"),
    button:
      trying === null ? (
        <Button needs="admin" onClick={() => setTrying(text)}>
          Try them
        </Button>
      ) : (
        <Button onClick={stop}>Stop trying</Button>
      ),
    result: (
      <>
        {progress.checks.length > 0 && <Checks checks={progress.checks} opensFailure />}
        {progress.checks.length === 0 && !progress.error && (trying !== null || progress.done) && (
          <p className="sm t3">
            {progress.done ? "These settings name nothing to run." : "Preparing a clean checkout…"}
          </p>
        )}
        <ErrorPanel error={progress.error} safe="Nothing was saved." />
      </>
    ),
  };
}
