import { useEffect, useState } from "react";

const GLANCE_MS = 400;

/**
 * Whether a request has been in front of the person for a moment. Until then it cannot be allowed, so that a key or
 * a click meant for whatever was there before does not.
 */
export function useSeen(shown: string | null) {
  const [seen, setSeen] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setSeen(shown), shown ? GLANCE_MS : 0);
    return () => clearTimeout(timer);
  }, [shown]);
  return shown !== null && seen === shown;
}
