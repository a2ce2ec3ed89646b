import type { ApiError } from "@contracts";

const FIRST_MS = 250;
/** A server may take frequent logins for an attack, so another machine is asked less often. */
const MOST_MS = { here: 8000, elsewhere: 30_000 };

/** Whether the supervisor or the link to it has gone, which the status bar reports and time mends. */
export const isAway = (error: ApiError | null) => error?.code === "unavailable" || error?.code === "unreachable";

/** How long to wait after this error, which followed so many others in a row. */
export const retryMs = (error: ApiError, earlier: number) =>
  Math.min(FIRST_MS * 2 ** earlier, error.code === "unreachable" ? MOST_MS.elsewhere : MOST_MS.here);
