import { newRun } from "../home/Composer";
import { Button, Empty, Page, Scroll } from "../kit";
import { awaitsReview, useRuns } from "../state";
import { RunTable } from "./RunTable";

export function ReviewsScreen() {
  const waiting = useRuns(null, awaitsReview);
  const proposed = useRuns(null, ({ status }) => status === "proposed");
  return (
    <Page
      title="Review"
      header={waiting.length > 0 && <span className="t3">{waiting.length} waiting, oldest first</span>}
    >
      {waiting.length + proposed.length > 0 ? (
        <Scroll className="padded">
          {waiting.length > 0 && <RunTable label="Runs to review" runs={waiting} keyed />}
          {proposed.length > 0 && (
            <>
              <div className="heading h">
                <h2>In pull requests</h2>
                <span className="t3">{proposed.length}</span>
              </div>
              <RunTable label="In pull requests" runs={proposed} keyed={waiting.length === 0} />
            </>
          )}
        </Scroll>
      ) : (
        <Empty says="No change is waiting for review.">
          <Button hint="mod+n" onClick={newRun}>
            New run
          </Button>
        </Empty>
      )}
    </Page>
  );
}
