import { CheckCheck, MousePointerClick, SearchX } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";

import { type Filter, NEEDS_A_PERSON, useRuns } from "../api/runs";
import type { RunSummary } from "../api/types";
import { RunView } from "../review/RunView";
import { useKeys } from "../ui/keys";
import { Empty, More, Pending } from "../ui/states";
import { Filters } from "./Filters";
import { RunItem } from "./RunItem";

const LOAD_AHEAD = 5;

/** A decided run leaves the inbox while it is still open, so its place is found by its time. */
function neighbour(runs: RunSummary[], open: string | null, openedAt: number, step: 1 | -1) {
  const index = runs.findIndex((run) => run.request_id === open);
  if (index >= 0) return runs[index + step];
  const older = runs.find((run) => run.created_at <= openedAt);
  const newer = runs.findLast((run) => run.created_at > openedAt);
  return step === 1 ? (older ?? newer) : (newer ?? older);
}

export function RunsPage({ inbox }: { inbox: boolean }) {
  const title = inbox ? "Inbox" : "Runs";
  const offered = inbox ? NEEDS_A_PERSON : [];
  const [filter, setFilter] = useState<Filter>({ statuses: offered, api: "", search: "" });
  const [parameters, setParameters] = useSearchParams();
  const [openedAt, setOpenedAt] = useState(Infinity);
  const query = useRuns(filter);
  const runs = query.data?.pages.flatMap((page) => page.runs) ?? [];
  const open = parameters.get("run");
  const filtered = filter.search || filter.api || filter.statuses !== offered;

  function move(step: 1 | -1) {
    const run = neighbour(runs, open, openedAt, step);
    if (!run) return;
    setOpenedAt(run.created_at);
    setParameters({ run: run.request_id }, { replace: true });
    const nearEnd = runs.indexOf(run) >= runs.length - LOAD_AHEAD;
    if (nearEnd && query.hasNextPage && !query.isFetching) void query.fetchNextPage();
  }
  useKeys({ j: () => move(1), k: () => move(-1) });

  return (
    <div className="page runs" data-shows={open ? "main" : "list"}>
      <title>{`${title} · AgentDesk`}</title>
      <aside className="list" aria-label={title}>
        <header className="bar">
          <h1>{title}</h1>
        </header>
        <Filters offered={offered} filter={filter} onChange={setFilter} />
        <div className="scroll">
          {!query.data && <Pending query={query} />}
          {query.data && !runs.length && (
            <Empty
              icon={filtered ? SearchX : CheckCheck}
              title={filtered ? "No run matches" : inbox ? "Nothing is waiting" : "No runs yet"}
            />
          )}
          <ul>
            {runs.map((run) => (
              <RunItem
                key={run.request_id}
                run={run}
                page={inbox ? "/inbox" : "/runs"}
                open={run.request_id === open}
                onOpen={setOpenedAt}
              />
            ))}
          </ul>
          <More query={query}>Older runs</More>
        </div>
      </aside>
      <main className="run">
        {open ? (
          <RunView
            key={open}
            id={open}
            onBack={() => setParameters({})}
            onNext={neighbour(runs, open, openedAt, 1) && (() => move(1))}
          />
        ) : (
          <Empty icon={MousePointerClick} title="Choose a run">
            <p>
              <kbd>j</kbd> and <kbd>k</kbd> move, <kbd>e</kbd> corrects, <kbd>a</kbd> approves and{" "}
              <kbd>r</kbd> rejects.
            </p>
          </Empty>
        )}
      </main>
    </div>
  );
}
