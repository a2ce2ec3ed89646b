import { type ReactNode, useState } from "react";
import { editStat } from "../../approval/Edits";
import { Button, Empty, ErrorPanel, Lines, moment, Page, Scroll, State, useKeys, visible } from "../../kit";
import { useQuery, useStore, useWorkspace } from "../../state";
import { hunksOf } from "../Patch";
import { showImprovement } from "../routes";
import { useFollowed } from "./follow";
import { ProposeDialog } from "./Propose";
import { PROGRESS, PROPOSERS, titleOf } from "./words";
import "./improve.css";

/** J and K move the focus through the rows of the page's table. */
export function useRowKeys() {
  const move = (by: number) => () => {
    const rows = [...document.querySelectorAll("main tbody tr")];
    rows[rows.findIndex((row) => row.contains(document.activeElement)) + by]?.querySelector("button")?.focus();
  };
  useKeys({ j: move(1), k: move(-1) });
}

export function Improvements({ tabs }: { tabs: ReactNode }) {
  const workspace = useWorkspace()?.id;
  const known = useStore(({ improvements }) => improvements.size);
  const { data, error, reload } = useQuery("improvement.list", { workspace }, known);
  const improvements = useFollowed(data);
  const [proposing, setProposing] = useState(false);
  useRowKeys();
  return (
    <Page
      title="Factories"
      header={
        <>
          {tabs}
          <Button
            className="end"
            icon="plus"
            keys="c"
            needs="admin"
            disabled={!workspace}
            onClick={() => setProposing(true)}
          >
            Propose an improvement
          </Button>
        </>
      }
    >
      {improvements?.length === 0 ? (
        <Empty says="Nothing has been proposed. A failed run can propose a patch to its factory or to gate policy." />
      ) : (
        <Scroll className="padded">
          <ErrorPanel error={error}>
            <Button onClick={reload}>Try again</Button>
          </ErrorPanel>
          {improvements && (
            <table className="cases listed" aria-label="Improvements">
              <thead>
                <tr>
                  <th scope="col">Of</th>
                  <th scope="col">State</th>
                  <th scope="col" className="long">
                    Why
                  </th>
                  <th scope="col" className="short">
                    Patch
                  </th>
                  <th scope="col">When</th>
                </tr>
              </thead>
              <tbody>
                {improvements.map((each) => (
                  <tr key={each.id}>
                    <th scope="row">
                      <button type="button" className="link" onClick={() => showImprovement(each.id)}>
                        {visible(titleOf(each))}
                      </button>{" "}
                      {each.version !== null && <code className="xs t3">v{each.version}</code>}
                    </th>
                    <td>
                      <State look={PROGRESS[each.status]} />
                    </td>
                    <td className="cut t2">
                      {visible(each.rationale) || `From ${PROPOSERS[each.proposer].toLowerCase()}`}
                    </td>
                    <td>
                      <Lines stat={editStat([{ path: "", diff: hunksOf(each.diff) }])} />
                    </td>
                    <td className="mono t3">{moment(each.rolled_back_at ?? each.promoted_at ?? each.created_at)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </Scroll>
      )}
      {proposing && workspace && <ProposeDialog workspace={workspace} onClose={() => setProposing(false)} />}
    </Page>
  );
}
