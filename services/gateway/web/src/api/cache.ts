import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";

import { ApiError } from "./http";

export const SESSION = ["session"];

/** Nothing of one user's stays in memory for the next. */
export function signedOut() {
  queries.setQueryData(SESSION, null);
  queries.removeQueries({ predicate: (query) => query.queryKey[0] !== SESSION[0] });
}

function onError(error: Error) {
  if (error instanceof ApiError && error.code === "unauthenticated") signedOut();
}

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
