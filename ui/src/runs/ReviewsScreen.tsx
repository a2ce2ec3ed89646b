import { newRun } from "../home/Composer";
import { Button, Empty, Page, Scroll } from "../kit";
import { awaitsReview, useRuns } from "../state";
import { RunTable } from "./RunTable";

export function ReviewsScreen() {
  const waiting = useRuns(null, awaitsReview);
  return (
    <Page
      title="Review"
      header={waiting.length > 0 && <span className="t3">{waiting.length} waiting, oldest first</span>}
    >
      {waiting.length > 0 ? (
        <Scroll className="padded">
          <RunTable label="Runs to review" runs={waiting} keyed />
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
