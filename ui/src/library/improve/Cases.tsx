import type { Label, ReplayCase } from "@contracts";
import { type ReactNode, useState } from "react";
import { call } from "../../host";
import { Button, Empty, ErrorPanel, moment, Page, Scroll, Segments, visible } from "../../kit";
import { useAction, useQuery, useWorkspace } from "../../state";
import { useRowKeys } from "./Improvements";
import { LABEL_OPTIONS, LabelDialog } from "./Label";
import { ToRun } from "./Replay";

/** The recorded changes that replays run over, and what each is known to be. */
export function Cases({ tabs }: { tabs: ReactNode }) {
  const workspace = useWorkspace()?.id;
  const { data, error, reload } = useQuery("case.list", workspace ? { workspace } : null);
  const [adding, setAdding] = useState(false);
  const action = useAction();
  useRowKeys();
  const relabel = ({ workspace, operation, base, commit, labelled, note }: ReplayCase, label: Label | "") =>
    label &&
    action.run(() => {
      const change = operation ? { operation } : { base, head: commit };
      return call("case.add", { workspace, ...change, label, note: labelled ? note : null }).finally(reload);
    });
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
            needs="decide"
            disabled={!workspace}
            onClick={() => setAdding(true)}
          >
            Label a branch
          </Button>
        </>
      }
    >
      {!workspace || data?.length === 0 ? (
        <Empty says="There are no cases yet. Each run that reaches the gate becomes one, for replays to run over." />
      ) : (
        <Scroll className="padded">
          <ErrorPanel error={error ?? action.error} />
          {data && (
            <table className="cases listed" aria-label="Cases">
              <thead>
                <tr>
                  <th scope="col" className="long">
                    Change
                  </th>
                  <th scope="col" className="labels">
                    Label
                  </th>
                  <th scope="col" className="long">
                    Why
                  </th>
                  <th scope="col">When</th>
                </tr>
              </thead>
              <tbody>
                {data.map((each) => (
                  <tr key={each.id}>
                    <th scope="row" className="cut">
                      <ToRun id={each.operation} words={each.title} />
                    </th>
                    <td>
                      <Segments<Label | "">
                        label={`Label of ${each.title}`}
                        value={each.label ?? ""}
                        options={LABEL_OPTIONS}
                        onChange={(label) => relabel(each, label)}
                      />
                    </td>
                    <td>
                      <span className="h">
                        {each.labelled && <span className="tag">Your label</span>}
                        <span className="cut t2" title={visible(each.note)}>
                          {visible(each.note)}
                        </span>
                        {each.labelled && (
                          <Button
                            variant="quiet"
                            icon="close"
                            needs="decide"
                            label={`Take your label off ${each.title}`}
                            onClick={() => action.run(() => call("case.remove", { case: each.id }).finally(reload))}
                          />
                        )}
                      </span>
                    </td>
                    <td className="mono t3">{moment(each.at)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </Scroll>
      )}
      {adding && workspace && (
        <LabelDialog workspace={workspace} onLabelled={reload} onClose={() => setAdding(false)} />
      )}
    </Page>
  );
}
