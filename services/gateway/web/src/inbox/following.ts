import type { Mutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";

import { keepRun, queries } from "../api/cache";
import { type ApiError, get, runPath } from "../api/http";
import type { Decision, Outline, Run } from "../api/types";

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

export type Answer = "awaited" | "accepted" | ApiError;

/** Call `onSent` as an approval leaves. The function that it returns hears the answer. */
export function useApprovals(onSent: () => ((answer: Answer) => void) | undefined) {
  const report = useEffectEvent(onSent);
  useEffect(() => {
    const sent = new WeakMap<Mutation, ReturnType<typeof onSent>>();
    return queries.getMutationCache().subscribe(({ mutation }) => {
      if (!mutation) return;
      const { status, error, variables } = mutation.state;
      if ((variables as Decision | undefined)?.type !== "approve") return;
      if (status !== "pending") sent.get(mutation)?.((error as ApiError | null) ?? "accepted");
      else if (!sent.has(mutation)) sent.set(mutation, report());
    });
  }, []);
}
