import type { Operation } from "@contracts";
import { useEffect } from "react";
import { Button, ErrorPanel, StateTag, visible } from "../../kit";
import { useQuery } from "../../state";
import { useFollowed } from "./follow";
import { Replay } from "./Replay";
import { PROGRESS, titleOf } from "./words";

type Props = {
  operation: Operation /** Told whether every replay allows a promotion. */;
  onReady: (ready: boolean) => void;
};

/** The replay of each policy or factory that a change in review edits. Showing it starts those that are missing. */
export function ChangeReplay({ operation, onReady }: Props) {
  const { data, error, reload } = useQuery(
    "improvement.of_change",
    { operation: operation.id },
    operation.verdict?.tree,
  );
  const improvements = useFollowed(data);
  const ready = !!improvements?.every(({ status }) => status === "ready");
  useEffect(() => {
    onReady(ready);
  }, [ready, onReady]);
  return (
    <>
      <ErrorPanel error={error}>
        <Button onClick={reload}>Try again</Button>
      </ErrorPanel>
      {improvements?.map((each) => (
        <section key={each.id} className="v change-replay" aria-label={`Replay: ${titleOf(each)}`}>
          <h3 className="h">
            <b className="cut">{visible(titleOf(each))}</b>
            <StateTag look={PROGRESS[each.status]} />
            {["lapsed", "discarded"].includes(each.status) && (
              <Button className="end" needs="decide" onClick={reload}>
                Replay again
              </Button>
            )}
          </h3>
          <Replay improvement={each} />
        </section>
      ))}
    </>
  );
}
