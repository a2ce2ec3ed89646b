import type { Improvement } from "@contracts";
import { useStore } from "../../state";

/** Each as it is now: the mirror has those that changed since they were listed. */
export function useFollowed(listed: Improvement[] | undefined): Improvement[] | undefined {
  const changed = useStore((state) => state.improvements);
  return listed?.map((each) => {
    const live = changed.get(each.id);
    return live && live.revision >= each.revision ? live : each;
  });
}
