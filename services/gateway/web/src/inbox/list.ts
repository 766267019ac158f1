import { useInfiniteQuery } from "@tanstack/react-query";
import { useSearchParams } from "wouter";

import { get } from "../api/http";
import { NEEDS_A_PERSON } from "../api/runs";
import type { Status } from "../api/types";

const REFRESH_MS = 10_000;
/** They have the same names in the page's address and in the gateway's. */
const FILTERS = [
  "status",
  "api",
  "search",
  "from",
  "to",
  "outcome",
  "supplier_name",
  "since",
] as const;

/** What a list shows of a run's document. */
export interface Bill {
  request_id: string;
  status: Status;
  title: string;
  supplier: string | null;
  number: string | null;
  due: string | null;
  total: string | null;
  currency: string | null;
}

export interface RunSummary extends Bill {
  owner: string;
  operation: string | null;
  created_at: number;
  broke_off: boolean;
}

export type Filter = Partial<Record<(typeof FILTERS)[number], string>>;

/** Return the parameters with these changes. An empty value removes its key. */
export function changed(parameters: URLSearchParams, changes: Record<string, string>) {
  const merged = Object.entries({ ...Object.fromEntries(parameters), ...changes });
  return new URLSearchParams(merged.filter(([, value]) => value));
}

/** The filter is kept in the address, so that a reload and a link keep it. */
export function useFilter() {
  const [parameters, setParameters] = useSearchParams();
  const entries = FILTERS.map((name) => [name, parameters.get(name)]).filter(([, value]) => value);
  const change = (changes: Filter) =>
    setParameters((earlier) => changed(earlier, changes), { replace: true });
  return [Object.fromEntries(entries) as Filter, change] as const;
}

export function queryOf(filter: Filter, inbox: boolean) {
  const query = new URLSearchParams(filter);
  if (inbox && !filter.status) for (const status of NEEDS_A_PERSON) query.append("status", status);
  return query.toString();
}

export function useRuns(query: string) {
  return useInfiniteQuery({
    queryKey: ["runs", query],
    queryFn: ({ pageParam }) =>
      get<{ runs: RunSummary[]; next: string | null }>(
        `/api/runs?${query}${pageParam && `&cursor=${encodeURIComponent(pageParam)}`}`,
      ),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    // A refresh fetches every loaded page again, so a long list does it more rarely.
    refetchInterval: ({ state }) => REFRESH_MS * (state.data?.pages.length ?? 1),
  });
}
