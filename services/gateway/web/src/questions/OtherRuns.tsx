import { Link } from "wouter";

import { useRun } from "../api/runs";
import { RunBadge } from "../ui/Badge";
import { shown } from "../ui/format";
import { runLink } from "./links";
import { t } from "./texts";

const MAX_FETCHED = 20;

function OtherRun({ id, index }: { id: string; index: number }) {
  const run = useRun(id, { fetch: index < MAX_FETCHED }).data;
  const name = run?.documents[0]?.name;
  return (
    <li className="spread">
      <Link href={runLink(id)}>
        {name ? shown(name) : t("Document {number}", { number: index + 2 })}
      </Link>
      {run && run.status !== "running" && <RunBadge run={run} />}
    </li>
  );
}

/** The runs that were split off for a request's further documents. */
export function OtherRuns({ ids }: { ids: string[] }) {
  if (!ids.length) return null;
  return (
    <section className="related" aria-label={t("The other documents' runs")}>
      <strong>{t("The other documents' runs")}</strong>
      <ul>
        {ids.map((id, index) => (
          <OtherRun key={id} id={id} index={index} />
        ))}
      </ul>
    </section>
  );
}
