import type { Wait } from "@contracts";
import { moment, plural, shortId } from "../kit";
import { useStore } from "../state";

const POOLS = { all: "", workspace: " in this workspace", runtime: " on this runtime", team: " in this team" };

/** Why a queued run does not start. */
export function Waiting({ wait }: { wait: Wait }) {
  const first = useStore(({ operations }) => wait.kind === "after" && operations.get(wait.operation)?.title);
  switch (wait.kind) {
    case "after":
      return `Starts after ${first ? `“${first}”` : `run ${shortId(wait.operation)}`} lands`;
    case "slot":
      return `Waits its turn: at most ${plural(wait.limit, "agent")} at once${POOLS[wait.of]}`;
    case "memory":
      return "Waits for free memory";
    case "account":
      return `Provider’s limit: parked until ${moment(wait.until)}`;
    default:
      return "Waits its turn";
  }
}
