import { useMutation, useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";

import { keepRun, runKey } from "./cache";
import { get, post, runPath } from "./http";
import type { Decision, Run, Status } from "./types";

export const BOOKING_INTENT = "Record this supplier invoice";
export const NEEDS_A_PERSON: Status[] = ["needs_approval", "needs_input", "outcome_unknown"];

export const isWaiting = (run: Run) => ["needs_approval", "needs_input"].includes(run.status);
export const canApprove = (run: Run) => isWaiting(run) && run.plan_hash !== null && !run.resumable;
/** An answer also reopens a run that failed, was turned down or is a duplicate. */
export const canCorrect = (run: Run) => isWaiting(run) || (run.retryable && run.operation !== null);

/** A file that could not be read leaves nothing to correct. */
export const hasValues = ({ fields, calls, questions }: Run) =>
  Object.keys(fields).length + calls.length + questions.length > 0;

export function useRun(id: string, { fetch }: { fetch: boolean }) {
  return useQuery({
    queryKey: runKey(id),
    queryFn: async () => keepRun(await get<Run>(runPath(id))),
    enabled: fetch,
  });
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
