import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";

import { forgetDrafts } from "./drafts";
import { ApiError, reachable } from "./http";
import type { Run } from "./types";

const PROBE_MS = 2000;
const LEFT = "left";

export const SESSION = ["session"];
export const runKey = (id: string) => ["run", id];

/** Tabs share one cookie, so each tells the others when the session changes. */
export const sessionTabs = new BroadcastChannel("session");
sessionTabs.onmessage = ({ data }) => {
  if (data === LEFT) forgetDrafts();
  checkSession();
};

export function checkSession() {
  void queries.invalidateQueries({ queryKey: SESSION });
}

/** Show the sign-in page in every tab, and forget what was loaded. */
export function signedOut() {
  if (queries.getQueryData(SESSION)) sessionTabs.postMessage("ended");
  queries.setQueryData(SESSION, null);
  queries.removeQueries({ predicate: (query) => query.queryKey[0] !== SESSION[0] });
}

/** One who signs out leaves no draft in any tab. A session that merely ends keeps them. */
export function left() {
  sessionTabs.postMessage(LEFT);
  forgetDrafts();
  signedOut();
}

/** Replies and events can overtake each other. The top revision counts. */
export function keepRun(run: Run): Run {
  const known = queries.getQueryData<Run | null>(runKey(run.request_id));
  if (known && known.revision >= run.revision) return known;
  queries.setQueryData(runKey(run.request_id), run);
  if (known && known.status !== run.status) void queries.invalidateQueries({ queryKey: ["runs"] });
  return run;
}

function onError(error: Error) {
  if (error instanceof ApiError && ["unauthenticated", "csrf"].includes(error.code)) checkSession();
}

/** While the gateway is away, ask for it. Once it is back, load what failed. */
let probe: number | undefined;
reachable.subscribe(() => {
  window.clearInterval(probe);
  if (reachable.get()) {
    void queries.invalidateQueries({ predicate: ({ state }) => state.error !== null });
  } else {
    probe = window.setInterval(checkSession, PROBE_MS);
  }
});

function mayPass(error: Error) {
  return error instanceof ApiError && (error.status === 0 || error.status >= 500);
}

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: { networkMode: "always", retry: (count, error) => count < 2 && mayPass(error) },
    // A decision made while offline must fail, not wait in a queue.
    mutations: { networkMode: "always" },
  },
});
