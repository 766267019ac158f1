import { ArrowLeft } from "lucide-react";
import { useSearchParams } from "wouter";

import { useLive } from "../api/live";
import { BOOKING_INTENT, isWaiting, useRun } from "../api/runs";
import { useOperationLabel } from "../api/session";
import { nameOf } from "../bill/layout";
import { useLayouts } from "../bill/queries";
import { RunBadge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { shown, who } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Failure, Notice, Pending } from "../ui/states";
import { Review } from "./Review";
import { t } from "./texts";

/** On a wide screen the document is beside the review, and has no tab of its own. */
const VIEWS = {
  review: t("Review"),
  document: t("Document"),
  request: t("Request"),
  timeline: t("Timeline"),
};

export function RunView(props: { id: string; onBack: () => void; onNext?: () => void }) {
  const [parameters, setParameters] = useSearchParams();
  const query = useRun(props.id, { fetch: true });
  const run = query.data;
  const live = useLive(props.id, !!run && (run.status === "running" || isWaiting(run)));
  const views = Object.entries(VIEWS).filter(
    ([name]) =>
      // Without a document, the review is the request.
      run?.documents.length || name === "review" || name === "timeline",
  );
  const view = views.find(([name]) => name === parameters.get("view"))?.[0] ?? "review";

  function setView(name: string) {
    const others = [...parameters].filter(([key]) => key !== "view");
    setParameters(name === "review" ? others : [...others, ["view", name]], { replace: true });
  }
  useKeys({ t: () => setView(view === "timeline" ? "review" : "timeline") });
  const layouts = useLayouts().data;
  const labelOf = useOperationLabel();
  if (!run) return <Pending query={query} />;
  const bill = layouts && run.documents.length > 0 ? nameOf(layouts, run) : "";
  const intent = run.intent === BOOKING_INTENT ? t(BOOKING_INTENT) : run.intent;
  const title =
    bill || intent || run.documents[0]?.name || labelOf(run.operation ?? run.request_id);
  const origin = [bill && intent, t("From {owner}", { owner: who(run.owner) }), run.api, run.target]
    .filter(Boolean)
    .join(" · ");
  return (
    <>
      <header className="bar">
        <IconButton icon={ArrowLeft} label={t("Back")} className="back" onClick={props.onBack} />
        <div className="heading">
          <h2 title={title}>{shown(title)}</h2>
          <p className="muted" title={origin}>
            {shown(origin)}
          </p>
        </div>
        <RunBadge run={run} />
        <div className="segments" role="group" aria-label={t("View")}>
          {views.map(([each, label]) => (
            <button
              key={each}
              type="button"
              className={each === "document" ? "narrow-only" : undefined}
              aria-pressed={each === view}
              onClick={() => setView(each)}
            >
              {label}
            </button>
          ))}
        </div>
      </header>
      {live.offline && <Notice tone="warn">{t("The connection was lost. Reconnecting…")}</Notice>}
      <Failure error={live.refusal} />
      <Review run={run} view={view} onView={setView} onNext={props.onNext} />
    </>
  );
}
