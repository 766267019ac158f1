import { CheckCheck, Download, MousePointerClick, SearchX } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";

import { RunView } from "../review/RunView";
import { useKeys } from "../ui/keys";
import { Empty, More, Pending } from "../ui/states";
import { AddFiles } from "./AddFiles";
import { approvals as followed, follow, note } from "./approvals";
import { Approved } from "./Approved";
import { Filters } from "./Filters";
import { useApprovals, usePrefetch } from "./following";
import { changed, queryOf, type RunSummary, useFilter, useRuns } from "./list";
import { RunItem } from "./RunItem";
import { StackProgress } from "./StackProgress";
import { t } from "./texts";

const LOAD_AHEAD = 5;
const KEYS = { j: t("next"), k: t("previous"), e: t("correct"), a: t("approve"), r: t("reject") };

/** A decided run leaves the inbox while it is still open, so its place is found by its time. */
function neighbour(runs: RunSummary[], open: string | null, openedAt: number, step: 1 | -1) {
  const index = runs.findIndex((run) => run.request_id === open);
  if (index >= 0) return runs[index + step];
  const older = runs.find((run) => run.created_at <= openedAt);
  const newer = runs.findLast((run) => run.created_at > openedAt);
  return step === 1 ? (older ?? newer) : (newer ?? older);
}

function NoRuns({ inbox, filtered }: { inbox: boolean; filtered: boolean }) {
  if (filtered) return <Empty icon={SearchX} title={t("No run matches")} />;
  if (!inbox) return <Empty icon={CheckCheck} title={t("No runs yet")} />;
  return (
    <Empty icon={CheckCheck} title={t("Nothing is waiting")}>
      <p>{t("Drop files here to get a run for each.")}</p>
    </Empty>
  );
}

export function RunsPage({ inbox }: { inbox: boolean }) {
  const title = inbox ? t("Inbox") : t("Runs");
  const [path, navigate] = useLocation();
  const [parameters] = useSearchParams();
  const [filter] = useFilter();
  const [openedAt, setOpenedAt] = useState(Infinity);
  const approvals = followed.usePart((all) => all);
  const wanted = queryOf(filter, inbox);
  const query = useRuns(wanted);
  const runs = query.data?.pages.flatMap((page) => page.runs) ?? [];
  const open = parameters.get("run");
  const linkTo = (run: string) => `${path}?${changed(parameters, { run, view: "" })}`;
  const next = neighbour(runs, open, openedAt, 1);
  const previous = neighbour(runs, open, openedAt, -1);
  const afterApproval = [next, previous].find(
    (run) => run && !approvals.some(({ id }) => id === run.request_id),
  );

  function show(run: RunSummary | undefined) {
    if (!run) return;
    setOpenedAt(run.created_at);
    navigate(linkTo(run.request_id), { replace: true });
    const nearEnd = runs.indexOf(run) >= runs.length - LOAD_AHEAD;
    if (nearEnd && query.hasNextPage && !query.isFetching) void query.fetchNextPage();
  }
  useKeys({ j: () => show(next), k: () => show(previous) });
  usePrefetch((inbox ? afterApproval : next)?.request_id);
  useApprovals(() => {
    const run = runs.find(({ request_id }) => request_id === open);
    if (!inbox || !run || !afterApproval) return;
    const id = run.request_id;
    const name = run.supplier ? [run.supplier, run.number].filter(Boolean).join(" · ") : run.title;
    follow(id, name);
    show(afterApproval);
    return (answer) => note(id, { answer });
  });

  // On a phone, only the list or the run is in view.
  const strips = (
    <div className="approvals">
      {approvals.toReversed().map((each) => (
        <Approved
          key={each.id}
          {...each}
          href={linkTo(each.id)}
          latest={each === approvals.at(-1)}
        />
      ))}
    </div>
  );

  return (
    <div className="page runs" data-shows={open ? "main" : "list"}>
      <title>{`${title} · AgentDesk`}</title>
      <aside className="list" aria-label={title}>
        <header className="bar">
          <h1>{title}</h1>
          {inbox ? (
            <AddFiles />
          ) : (
            <a className="button" href={`/api/runs.csv?${wanted}`} download>
              <Download /> {t("Export CSV")}
            </a>
          )}
        </header>
        <Filters inbox={inbox} />
        {!open && strips}
        {inbox && <StackProgress />}
        <div className="scroll">
          {!query.data && <Pending query={query} />}
          {query.data && !runs.length && (
            <NoRuns inbox={inbox} filtered={Object.keys(filter).length > 0} />
          )}
          <ul>
            {runs.map((run) => (
              <RunItem
                key={run.request_id}
                run={run}
                href={linkTo(run.request_id)}
                open={run.request_id === open}
                onOpen={setOpenedAt}
              />
            ))}
          </ul>
          <More query={query}>{t("Older runs")}</More>
        </div>
      </aside>
      <main className="run">
        {open && strips}
        {open ? (
          <RunView
            key={open}
            id={open}
            onBack={() => navigate(linkTo(""))}
            onNext={next && (() => show(next))}
          />
        ) : (
          <Empty icon={MousePointerClick} title={t("Choose a run")}>
            <p className="legend">
              {Object.entries(KEYS).map(([key, meaning]) => (
                <span key={key}>
                  <kbd>{key}</kbd> {meaning}
                </span>
              ))}
            </p>
          </Empty>
        )}
      </main>
    </div>
  );
}
