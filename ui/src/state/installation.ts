import { useQuery } from "./requests";
import { useStore } from "./store";

/** What is known of the gateway or of updates, read again when any client changes it. */
export function useInstallation<N extends "gateway.get" | "update.get">(name: N) {
  return useQuery(
    name,
    {},
    useStore(({ changes }) => changes.installation),
  );
}
