import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { get } from "../api/http";
import type { Bill } from "../inbox/list";

const REFRESH_MS = 60_000;

export type Step = "day" | "week" | "month";

export interface Period {
  first_day: string;
  documents: number;
  untouched: number;
  cost_usd: number;
}

export interface Stop {
  reason: string;
  documents: number;
  suppliers: { name: string; documents: number }[];
}

export interface Due {
  documents: number;
  totals: Record<string, string>;
  first: Bill[];
}

export interface Overview {
  step: Step;
  since: number;
  periods: Period[];
  stops: Stop[];
  due_waiting: Due;
  due_booked: Due;
}

export function useOverview(step: Step) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return useQuery({
    queryKey: ["overview", step],
    queryFn: () => get<Overview>(`/api/overview?${new URLSearchParams({ step, zone })}`),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
}
