import { store } from "../api/store";

interface Draft {
  text: string;
  files: File[];
  /** Stays the same until the draft is known to be sent. */
  key: string;
}

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** By conversation. They outlast a session, but not the reload that a change of user brings. */
const drafts = store<Record<string, Draft>>({});
const EMPTY: Draft = { text: "", files: [], key: "" };

export function useDraft(conversation = "") {
  const put = (draft: Draft) => drafts.set({ ...drafts.get(), [conversation]: draft });
  return {
    ...drafts.usePart((all) => all[conversation] ?? EMPTY),
    change(change: Partial<Draft>) {
      const draft = drafts.get()[conversation] ?? EMPTY;
      put({ ...draft, ...change, key: draft.key || newKey() });
    },
    clear: () => put(EMPTY),
  };
}
