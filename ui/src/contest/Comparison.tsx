import type { Entrant, Operation } from "@contracts";
import type { ReactNode } from "react";
import {
  Button,
  costOf,
  DECISION,
  duration,
  FINISHED,
  Lines,
  plural,
  RiskTag,
  Scroll,
  STATUS,
  State,
  StateTag,
} from "../kit";
import { choose } from "../runs/actions";
import { type Action, go, isUndecided } from "../state";
import "./contest.css";

const WINNER = { icon: "passed", tone: "pass", word: "Winner" } as const;
const NONE = <span className="t3">–</span>;

/** The entrants of a best-of-N run side by side, the best first. */
export function Comparison({ operation, action }: { operation: Operation; action: Action }) {
  const { id, entrants, winner, chosen } = operation;
  const undecided = isUndecided(operation);
  const won = (entrant: Entrant) => entrant.operation === winner;
  const open = (entrant: Entrant) =>
    go({ screen: entrant.decision ? "review" : "run", operation: won(entrant) ? id : entrant.operation });
  const rows: Record<string, (entrant: Entrant) => ReactNode> = {
    Status: (entrant) => {
      if (undecided) return <State look={entrant.status === "review" ? FINISHED : STATUS[entrant.status]} />;
      return won(entrant) ? <StateTag look={WINNER} /> : <span className="t2">Not chosen</span>;
    },
    Verdict: ({ decision }) => (decision ? <State look={DECISION[decision]} /> : NONE),
    Risk: ({ risk }) => (risk ? <RiskTag risk={risk} /> : NONE),
    Size: ({ stat }) =>
      stat.files > 0 ? (
        <>
          {plural(stat.files, "file")} <Lines stat={stat} />
        </>
      ) : (
        NONE
      ),
    Cost: ({ usage }) => <code>{costOf(usage)}</code>,
    Time: ({ worked_ms }) => <code>{duration(worked_ms)}</code>,
  };
  return (
    <Scroll className={`contest padded ${undecided ? "" : "decided"}`}>
      <table aria-label="Entrants">
        <thead>
          <tr>
            <th scope="row">Rank</th>
            {entrants.map((entrant, at) => (
              <th key={entrant.operation} scope="col">
                <span className="h">
                  <code className="t3">{at + 1}</code>
                  <b className="cut" title={entrant.profile}>
                    {entrant.profile}
                  </b>
                </span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Object.entries(rows).map(([name, cell]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {entrants.map((entrant) => (
                <td key={entrant.operation}>{cell(entrant)}</td>
              ))}
            </tr>
          ))}
          <tr>
            <td />
            {entrants.map((entrant) => (
              <td key={entrant.operation}>
                <span className="h tight">
                  <Button aria-label={`Open ${entrant.profile}`} onClick={() => open(entrant)}>
                    Open
                  </Button>
                  {undecided && (
                    <Button
                      aria-label={`Choose ${entrant.profile}`}
                      needs="decide"
                      disabled={action.busy || !!chosen || entrant.status !== "review"}
                      onClick={() => action.run(() => choose(id, entrant.operation))}
                    >
                      Choose
                    </Button>
                  )}
                </span>
              </td>
            ))}
          </tr>
        </tbody>
      </table>
      {undecided && (
        <p className="sm t2">
          When all have finished, Reeve takes the best by verdict, then risk, size and cost. Choose one to stop waiting.
          The others are archived.
        </p>
      )}
    </Scroll>
  );
}
