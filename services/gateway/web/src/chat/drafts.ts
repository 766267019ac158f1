import { useMemo } from "react";

import { keepDraft, keptDraft } from "../api/drafts";
import { store } from "../api/store";

interface Draft {
  text: string;
  files: File[];
  /** The names of the files that a reload has taken away. */
  lost: string[];
  /** Stays the same until the draft is known to be sent. */
  key: string;
}

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** By conversation. They outlast a session, but not the reload that a change of user brings. */
const drafts = store<Record<string, Draft>>({});
const EMPTY: Draft = { text: "", files: [], lost: [], key: "" };

export function useDraft(conversation = "") {
  const name = `chat:${conversation}`;
  const kept = useMemo(() => keptDraft<Draft>(name) ?? EMPTY, [name]);

  function put(draft: Draft) {
    drafts.set({ ...drafts.get(), [conversation]: draft });
    const lost = [...draft.lost, ...draft.files.map((file) => file.name)];
    keepDraft(name, draft.text || lost.length ? { ...draft, files: [], lost } : undefined);
  }
  return {
    ...drafts.usePart((all) => all[conversation] ?? kept),
    change(change: Partial<Draft>) {
      const draft = { ...(drafts.get()[conversation] ?? kept), ...change };
      const lost = draft.lost.filter((each) => !draft.files.some((file) => file.name === each));
      put({ ...draft, lost, key: draft.key || newKey() });
    },
    clear: () => put(EMPTY),
  };
}
