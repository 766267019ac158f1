import { Link } from "wouter";

import type { Filter } from "../inbox/list";
import { decimal, shown } from "../ui/format";
import type { Overview } from "./data";
import { reasonLabel } from "./reasons";
import { t } from "./texts";

export function Stops({ overview: { stops, since } }: { overview: Overview }) {
  const runs = (filter: Filter) => `/runs?${new URLSearchParams({ ...filter, since: `${since}` })}`;
  const most = stops[0]?.documents ?? 1;
  return (
    <section className="card">
      <h2>{t("Why runs stopped")}</h2>
      {!stops.length && <p className="muted">{t("No document stopped in this time.")}</p>}
      <ol className="stops">
        {stops.map(({ reason, documents, suppliers }) => (
          <li key={reason}>
            <Link href={runs({ outcome: reason })} className="pair">
              <strong>{reasonLabel(reason)}</strong> <b>{decimal(documents)}</b>
            </Link>
            <svg aria-hidden>
              <rect width={`${(100 * documents) / most}%`} height="100%" rx={2} />
            </svg>
            <p className="suppliers">
              {suppliers.map(({ name, documents }) => (
                <Link key={name} href={runs({ outcome: reason, supplier_name: name })}>
                  <span>{shown(name)}</span> <b>{decimal(documents)}</b>
                </Link>
              ))}
            </p>
          </li>
        ))}
      </ol>
    </section>
  );
}
