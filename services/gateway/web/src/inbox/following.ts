import type { Mutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";

import { keepRun, queries } from "../api/cache";
import { type ApiError, get, runPath } from "../api/http";
import type { Decision, Outline, Run } from "../api/types";
import type { Answer } from "./approvals";

/** The open run loads first, and a run that is only passed on the way costs nothing. */
const PREFETCH_AFTER_MS = 150;

/** Load a run and its first page ahead, so that opening it needs no request. */
export function usePrefetch(id: string | undefined) {
  useEffect(() => {
    if (!id) return;
    const picture = new Image();
    async function load(id: string) {
      const run = keepRun(await get<Run>(runPath(id)));
      if (!run.documents.length) return;
      const path = `${runPath(id)}/documents/0`;
      const outline = await queries.ensureQueryData({
        queryKey: ["outline", path],
        queryFn: () => get<Outline>(path),
      });
      if (!outline.pages.length) return;
      picture.src = `${path}/pages/1`;
      await picture.decode();
    }
    // A failure shows when the run is opened.
    const timer = window.setTimeout(() => load(id).catch(() => undefined), PREFETCH_AFTER_MS);
    return () => window.clearTimeout(timer);
  }, [id]);
}

type Hearer = (answer: Answer) => void;

/** An answer may come after the person has gone on to another page. */
const hearers = new WeakMap<Mutation, Hearer | undefined>();
queries.getMutationCache().subscribe(({ mutation }) => {
  if (!mutation || mutation.state.status === "pending") return;
  const error = mutation.state.error as ApiError | null;
  hearers.get(mutation)?.(error ? { status: error.status, message: error.message } : "accepted");
  hearers.delete(mutation);
});

/** Call `onSent` as an approval leaves. The function that it returns hears the answer. */
export function useApprovals(onSent: () => Hearer | undefined) {
  const report = useEffectEvent(onSent);
  useEffect(
    () =>
      queries.getMutationCache().subscribe(({ mutation }) => {
        if (mutation?.state.status !== "pending" || hearers.has(mutation)) return;
        const decision = mutation.state.variables as Decision | undefined;
        if (decision?.type === "approve") hearers.set(mutation, report());
      }),
    [],
  );
}
