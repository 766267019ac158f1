import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";

import { queries, signedOut } from "./cache";
import { get, parseJson, post, runPath } from "./http";
import type { Decision, Problem, Run, RunSummary, Status } from "./types";

export const NEEDS_A_PERSON: Status[] = ["needs_approval", "needs_input", "outcome_unknown"];
const LIST_REFRESH_MS = 10_000;
const RECONNECT_MS = 2000;

export const isWaiting = (run: Run) => ["needs_approval", "needs_input"].includes(run.status);
export const canApprove = (run: Run) => isWaiting(run) && run.plan_hash !== null && !run.resumable;
/** An answer also reopens a run that failed, was turned down or is a duplicate. */
export const canCorrect = (run: Run) => isWaiting(run) || (run.retryable && run.operation !== null);

const keyOf = (id: string) => ["run", id];

/** Replies and events can overtake each other. The top revision counts. */
export function keepRun(run: Run): Run {
  const known = queries.getQueryData<Run | null>(keyOf(run.request_id));
  if (known && known.revision >= run.revision) return known;
  queries.setQueryData(keyOf(run.request_id), run);
  if (known && known.status !== run.status) void queries.invalidateQueries({ queryKey: ["runs"] });
  return run;
}

export function useRun(id: string, { fetch }: { fetch: boolean }) {
  return useQuery({
    queryKey: keyOf(id),
    queryFn: async () => keepRun(await get<Run>(runPath(id))),
    enabled: fetch,
  });
}

function onVisibility(notify: () => void) {
  document.addEventListener("visibilitychange", notify);
  return () => document.removeEventListener("visibilitychange", notify);
}

/**
 * Keeps the cached run current and returns the model's unfinished text by turn. A hidden tab lets
 * go of its stream, because browsers allow only six connections to a host.
 */
export function useLive(id: string, wanted: boolean) {
  const [texts, setTexts] = useState<Record<number, string>>({});
  const [refusal, setRefusal] = useState<Problem | null>(null);
  const [offline, setOffline] = useState(false);
  const [attempt, setAttempt] = useState(0);
  const visible = useSyncExternalStore(onVisibility, () => !document.hidden);

  useEffect(() => {
    if (!wanted || !visible) return;
    const source = new EventSource(`${runPath(id)}/events`);
    let timer: number | undefined;
    source.onopen = () => setOffline(false);
    source.onerror = () => {
      setOffline(true);
      // The browser retries a dropped connection by itself, but not an error status.
      if (source.readyState === EventSource.CLOSED) {
        timer = window.setTimeout(() => setAttempt(attempt + 1), RECONNECT_MS);
      }
    };
    source.addEventListener("run", (event) => keepRun(parseJson<Run>(event.data)));
    source.addEventListener("text", (event) => {
      const { turn, text } = parseJson<{ turn: number; text: string }>(event.data);
      setTexts((earlier) => ({ ...earlier, [turn]: text }));
    });
    source.addEventListener("end", () => source.close());
    source.addEventListener("refused", (event) => {
      source.close();
      const problem = parseJson<Problem>(event.data);
      if (problem.code === "unauthenticated") signedOut();
      else setRefusal(problem);
    });
    return () => {
      source.close();
      window.clearTimeout(timer);
    };
  }, [id, wanted, visible, attempt]);

  return { texts, refusal, offline: offline && wanted };
}

/** A decision that is on its way is not sent again, so a double click has one outcome. */
export function useDecide(id: string) {
  // While a form holds unsent answers, the plan on screen is not the one that would be approved.
  const [isDrafting, setDrafting] = useState(false);
  const onItsWay = useRef<string>(undefined);
  const mutation = useMutation({
    mutationFn: (decision: Decision) => post<Run>(`${runPath(id)}/decisions`, decision),
    onSuccess: keepRun,
    // The usual cause is that the run has moved on, so show where it stands.
    onError: () => get<Run>(runPath(id)).then(keepRun, () => undefined),
    onSettled: () => {
      onItsWay.current = undefined;
    },
  });
  const mutate: typeof mutation.mutate = (decision, options) => {
    const text = JSON.stringify([id, decision]);
    if (onItsWay.current === text) return;
    onItsWay.current = text;
    mutation.mutate(decision, options);
  };
  return { ...mutation, mutate, isDrafting, setDrafting };
}

export type Decide = ReturnType<typeof useDecide>;

export interface Filter {
  statuses: Status[];
  api: string;
  search: string;
}

export function useRuns({ statuses, api, search }: Filter) {
  const query = new URLSearchParams(statuses.map((status) => ["status", status]));
  if (api) query.set("api", api);
  if (search) query.set("search", search);
  return useInfiniteQuery({
    queryKey: ["runs", query.toString()],
    queryFn: ({ pageParam }) =>
      get<{ runs: RunSummary[]; next: string | null }>(
        `/api/runs?${query}${pageParam && `&cursor=${encodeURIComponent(pageParam)}`}`,
      ),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    // A refresh fetches every loaded page again, so a long list does it more rarely.
    refetchInterval: ({ state }) => LIST_REFRESH_MS * (state.data?.pages.length ?? 1),
  });
}
