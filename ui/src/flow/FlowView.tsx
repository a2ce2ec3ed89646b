import type { Flow, Operation } from "@contracts";
import type { ReactNode } from "react";
import { ErrorPanel, Keys, Segments, useKeys } from "../kit";
import { useQuery } from "../state";
import { StepView } from "./StepView";
import { Strip } from "./Strip";
import { showInRun, useRunView } from "./view";
import "./flow.css";

const VIEWS = [
  ["transcript", "Transcript"],
  ["steps", "Steps"],
] as const;

/** A factory's run: its steps in a line above the transcript, or in full instead of it. */
export function FlowView({ operation, flow, children }: { operation: Operation; flow: Flow; children: ReactNode }) {
  const { id, team } = operation;
  const { steps } = useRunView(id);
  const { data: factory, error } = useQuery("operation.factory", { operation: id });
  useKeys({ f: () => showInRun(id, { steps: !steps }) });
  return (
    <>
      <div className="flow-bar h sm">
        <Segments
          label="View"
          value={steps ? "steps" : "transcript"}
          options={VIEWS}
          onChange={(view) => showInRun(id, { steps: view === "steps" })}
        />
        <Keys keys="f" />
        <span className="end cut t3">
          Factory <b>{flow.factory}</b>
          {team && (
            <>
              , team <b>{team}</b>
            </>
          )}
        </span>
      </div>
      {error && (
        <div className="padded">
          <ErrorPanel error={error} safe="The run itself is not affected." />
        </div>
      )}
      {steps ? (
        <StepView operation={operation} flow={flow} factory={factory} />
      ) : (
        <>
          <Strip operation={operation} flow={flow} factory={factory} />
          {children}
        </>
      )}
    </>
  );
}
