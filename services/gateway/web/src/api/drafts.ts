/** What was typed and not sent yet. It outlasts a reload, but stays with its tab and its user. */

import { useEffect, useState } from "react";

import { credentials } from "./http";

const PREFIX = "draft:";
const keyOf = (name: string) => PREFIX + JSON.stringify([credentials.user, name]);

export function keptDraft<T>(name: string) {
  return (JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null") ?? undefined) as T | undefined;
}

/** Keep the draft, or drop it if it is undefined. */
export function keepDraft(name: string, draft: unknown) {
  sessionStorage.removeItem(keyOf(name));
  try {
    if (draft !== undefined) sessionStorage.setItem(keyOf(name), JSON.stringify(draft));
  } catch {
    // The storage is full. The draft is still on the page.
  }
}

export function forgetDrafts() {
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
  }
}

/** As `useState`, for entries into a run. They come back unless the run has changed meanwhile. */
export function useRunDraft<T>(
  { request_id, revision }: { request_id: string; revision: number },
  part: string,
  empty: T,
  isUnsent: (draft: T) => boolean,
) {
  const name = `${part}:${request_id}`;
  const [draft, setDraft] = useState(() => {
    const kept = keptDraft<{ revision: number; draft: T }>(name);
    return kept?.revision === revision ? kept.draft : empty;
  });
  const isKept = isUnsent(draft);
  useEffect(
    () => keepDraft(name, isKept ? { revision, draft } : undefined),
    [name, isKept, revision, draft],
  );
  return [draft, setDraft] as const;
}
