import { useEffect, useEffectEvent } from "react";

import { type Draft, focusEntry } from "./draft";

/**
 * Send letters to the entry that is being filled, also after a zoom or a turn of the page has taken
 * the focus. They would otherwise be shortcuts, and the "a" in a name would approve the plan.
 */
export function useTypingInto({ active, setActive }: Draft, isShown: boolean) {
  if (active && !isShown) setActive(undefined);
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isTaken = (event.target as Element).closest?.("input, textarea, select, dialog");
    if (!active || isTaken || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") setActive(undefined);
    if (!/^\S$/u.test(event.key)) return;
    event.stopPropagation();
    focusEntry(active.key);
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, []);
}
