import { useEffect, useEffectEvent } from "react";

const REPEATABLE = ["j", "k"];

/** Single-key shortcuts. They rest while a person types or a dialog is open. */
export function useKeys(actions: Record<string, (() => void) | false | undefined>) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat && !REPEATABLE.includes(event.key)) return;
    const typing = (event.target as Element).closest?.("input, textarea, select");
    if ((typing && event.key !== "Escape") || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
