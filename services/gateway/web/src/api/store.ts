import { useSyncExternalStore } from "react";

/** Return a value that lives outside React, with a hook that follows it or a part of it. */
export function store<T>(value: T) {
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    subscribe,
    get: () => value,
    set(next: T) {
      if (next === value) return;
      value = next;
      for (const listener of listeners) listener();
    },
    usePart: <Part>(pick: (whole: T) => Part) => useSyncExternalStore(subscribe, () => pick(value)),
  };
}
