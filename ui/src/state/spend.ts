import { useEffect } from "react";
import { create } from "zustand";
import { pacer } from "./pacer";
import { useQuery } from "./requests";
import { useStore } from "./store";

/** A hundred agents report all the time, and the sums need not follow each report. */
const REFRESH_MS = 3000;

const useVersion = create(() => 0);

/** Asks again at once, after a change of limits. */
export const spendChanged = () => useVersion.setState((version) => version + 1, true);

const refreshing = pacer(spendChanged);

useStore.subscribe((now, before) => {
  if (now.operations !== before.operations && before.settings) refreshing.within(REFRESH_MS);
});

// Limits may have been edited elsewhere meanwhile.
window.addEventListener("focus", spendChanged);

/** The ledger's last days, kept up to date. */
export function useSpend(days: number) {
  const query = useQuery("spend.get", { days }, useVersion());
  const today = query.data?.days.at(-1);
  useEffect(() => {
    if (!today) return;
    const timer = setTimeout(spendChanged, new Date().setHours(24, 0, 1) - Date.now());
    return () => clearTimeout(timer);
  }, [today]);
  return query;
}
