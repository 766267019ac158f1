import { ArrowLeft } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";

import { isWaiting, useLive, useRun } from "../api/runs";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { sentence, shown, who } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Failure, Notice, Pending } from "../ui/states";
import { Review } from "./Review";
import { Timeline } from "./Timeline";

/** On a wide screen the document is beside the review, and has no tab of its own. */
const VIEWS = ["review", "document", "timeline"];

export function RunView(props: { id: string; onBack: () => void; onNext?: () => void }) {
  const [parameters] = useSearchParams();
  const [view, setView] = useState(parameters.get("view") === "timeline" ? "timeline" : "review");
  const query = useRun(props.id, { fetch: true });
  const run = query.data;
  const live = useLive(props.id, !!run && (run.status === "running" || isWaiting(run)));
  useKeys({ t: () => setView(view === "timeline" ? "review" : "timeline") });
  if (!run) return <Pending query={query} />;
  const title = run.intent || run.documents[0]?.name || run.operation || run.request_id;
  return (
    <>
      <header className="bar">
        <IconButton icon={ArrowLeft} label="Back" className="back" onClick={props.onBack} />
        <div className="heading">
          <h2 title={title}>{shown(title)}</h2>
          <p className="muted">
            {[`From ${who(run.owner)}`, run.api, run.target].filter(Boolean).join(" · ")}
          </p>
        </div>
        <Badge status={run.status} />
        <div className="segments" role="group" aria-label="View">
          {VIEWS.filter((each) => each !== "document" || run.documents.length).map((each) => (
            <button
              key={each}
              type="button"
              className={each === "document" ? "narrow-only" : undefined}
              aria-pressed={each === view}
              onClick={() => setView(each)}
            >
              {sentence(each)}
            </button>
          ))}
        </div>
      </header>
      {live.offline && <Notice tone="warn">The connection was lost. Reconnecting…</Notice>}
      <Failure error={live.refusal} />
      {view === "timeline" ? (
        <Timeline run={run} />
      ) : (
        <Review run={run} view={view} onNext={props.onNext} />
      )}
    </>
  );
}
