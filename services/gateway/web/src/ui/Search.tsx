import { useEffect, useEffectEvent, useRef, useState } from "react";

import { useKeys } from "./keys";
import { t } from "./texts";

const TYPING_PAUSE_MS = 200;

/** A search box that reports its text once the typing pauses. */
export function Search({ value, onChange }: { value: string; onChange: (text: string) => void }) {
  const [typed, setTyped] = useState(value);
  const [followed, setFollowed] = useState(value);
  if (followed !== value) {
    setFollowed(value);
    if (typed.trim() !== value) setTyped(value);
  }
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.focus() });
  const report = useEffectEvent(() => typed.trim() !== value && onChange(typed.trim()));
  useEffect(() => {
    const timer = window.setTimeout(() => report(), TYPING_PAUSE_MS);
    return () => window.clearTimeout(timer);
  }, [typed]);
  return (
    <input
      ref={input}
      type="search"
      aria-label={t("Search")}
      placeholder={t("Search")}
      maxLength={200}
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
      onKeyDown={({ key, currentTarget }) =>
        (key === "Enter" || key === "Escape") && currentTarget.blur()
      }
    />
  );
}
