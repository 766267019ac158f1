import { useEffect, useState } from "react";

/** Return whether `value` has been the same for this long. */
export function useUnchangedFor(milliseconds: number, value: string | null) {
  const [settled, setSettled] = useState<string | null>(null);
  useEffect(() => {
    const timer = window.setTimeout(() => setSettled(value), milliseconds);
    return () => window.clearTimeout(timer);
  }, [milliseconds, value]);
  return settled === value;
}
