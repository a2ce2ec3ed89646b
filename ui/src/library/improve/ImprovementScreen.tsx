import type { Improvement } from "@contracts";
import { useState } from "react";
import { call } from "../../host";
import { Button, Confirm, ErrorPanel, Facts, moment, Page, Part, Scroll, StateTag, visible } from "../../kit";
import { RunLink } from "../../runs/RunLink";
import { announce, go, useAction, useQuery } from "../../state";
import { Errand } from "../Drafts";
import { Patch } from "../Patch";
import { showImprovement, showLineage } from "../routes";
import { useFollowed } from "./follow";
import { Replay } from "./Replay";
import { PROGRESS, PROPOSERS, titleOf } from "./words";
import "../library.css";

const PARENT = { label: "Improvements", route: { screen: "factories", page: "improvements" } } as const;

const ASKED = {
  promote: { yes: "Promote it", says: "New runs will use the new text. You can roll it back.", did: "Promoted" },
  rollback: { yes: "Roll it back", says: "New runs will use the old text again.", did: "Rolled back" },
  discard: {
    yes: "Discard it",
    says: "Its agent and its reruns are stopped. Nothing in force changes.",
    did: "Discarded",
  },
};

/** One proposal: its patch, its replay, and the decision. */
export function ImprovementScreen({ id }: { id: string }) {
  const { data, error, reload } = useQuery("improvement.get", { improvement: id });
  const [improvement] = useFollowed(data && [data]) ?? [];
  const [asking, setAsking] = useState<keyof typeof ASKED | null>(null);
  const replaying = useAction();
  if (!improvement) {
    return (
      <Page title="Improvement" parent={PARENT}>
        <div className="padded">
          <ErrorPanel error={error}>
            <Button onClick={reload}>Try again</Button>
          </ErrorPanel>
        </div>
      </Page>
    );
  }

  const { status, proposer, operation, errand, diff, factory } = improvement;
  const decide = async (what: keyof typeof ASKED) => {
    await call(`improvement.${what}`, { improvement: id }).finally(reload);
    announce(ASKED[what].did);
  };
  const replay = () =>
    replaying.run(async () => showImprovement((await call("improvement.replay", { improvement: id })).id));
  const isOpen = !["promoted", "rolled_back", "discarded"].includes(status);
  const canReplay = ["lapsed", "refused", "failed"].includes(status) && !!diff;
  return (
    <Page
      title={titleOf(improvement)}
      parent={PARENT}
      header={
        <>
          <StateTag look={PROGRESS[status]} />
          <span className="end h">
            {isOpen && (
              <Button needs="decide" onClick={() => setAsking("discard")}>
                Discard
              </Button>
            )}
            {canReplay && (
              <Button needs="decide" disabled={replaying.busy} onClick={replay}>
                Replay again
              </Button>
            )}
            {status === "promoted" && proposer !== "change" && (
              <Button icon="loop" needs="admin" onClick={() => setAsking("rollback")}>
                Roll back
              </Button>
            )}
            {isOpen && proposer === "change" && operation && (
              <Button onClick={() => go({ screen: "review", operation })}>Decide in Review</Button>
            )}
            {isOpen && proposer !== "change" && (
              <Button
                variant="primary"
                needs="admin"
                keys="mod+l"
                disabled={status !== "ready"}
                onClick={() => setAsking("promote")}
              >
                Promote
              </Button>
            )}
          </span>
        </>
      }
      inspector={{ title: "Proposal", body: <Origin improvement={improvement} /> }}
    >
      {asking && <Confirm {...ASKED[asking]} no="Not now" act={() => decide(asking)} onClose={() => setAsking(null)} />}
      {status === "proposing" && errand ? (
        <Errand id={errand} says="An agent is writing the patch" />
      ) : (
        <Scroll>
          <div className="sheet v improvement">
            <ErrorPanel error={replaying.error} onDismiss={replaying.clear} />
            <Replay improvement={improvement} />
            {diff && <Patch title={factory === null ? "Policy" : `${factory}.toml`} diff={diff} />}
          </div>
        </Scroll>
      )}
    </Page>
  );
}

function Origin({ improvement }: { improvement: Improvement }) {
  const { proposer, operation, errand, rationale, parent, version, factory } = improvement;
  const { created_at, promoted_at, promoted_by, rolled_back_at } = improvement;
  const link = (words: string, follow: () => void) => (
    <button type="button" className="link" onClick={follow}>
      {words}
    </button>
  );
  return (
    <>
      <Part>
        <Facts
          facts={{
            From: errand ? link("An agent", () => go({ screen: "run", operation: errand })) : PROPOSERS[proposer],
            Run: operation && (
              <span className="h">
                <RunLink id={operation} />
              </span>
            ),
            Proposed: <code>{moment(created_at)}</code>,
            Promoted: promoted_at && (
              <>
                <code>{moment(promoted_at)}</code> {promoted_by && `from ${visible(promoted_by)}`}
              </>
            ),
            "Rolled back": rolled_back_at && <code>{moment(rolled_back_at)}</code>,
            Replaces: parent && link("An earlier promotion", () => showImprovement(parent)),
            Became: version && factory && link(`Version ${version}`, () => showLineage(factory)),
          }}
        />
      </Part>
      {rationale && (
        <Part title={proposer === "agent" ? "The agent’s reasons" : "Reasons"} note="not evidence">
          <p className="quote prose">{visible(rationale)}</p>
        </Part>
      )}
    </>
  );
}
