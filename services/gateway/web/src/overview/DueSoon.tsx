import { Link } from "wouter";

import { BillLines } from "../inbox/RunItem";
import { runLink } from "../questions/links";
import { amount } from "../ui/format";
import type { Due, Overview } from "./data";
import { t } from "./texts";

function Bills({ title, due, page }: { title: string; due: Due; page: string }) {
  const totals = Object.entries(due.totals).map(([currency, total]) => amount(total, currency));
  const count = due.documents - due.first.length;
  return (
    <div className="due">
      <h3>
        {title} <b>{totals.join(" + ")}</b>
      </h3>
      {!due.documents && <p className="muted">{t("None")}</p>}
      <ul>
        {due.first.map((run) => (
          <li key={run.request_id}>
            <Link href={runLink(run.request_id, page)} className="item">
              <BillLines run={run} />
            </Link>
          </li>
        ))}
      </ul>
      {count > 0 && <p className="muted">{t("and {count} more", { count })}</p>}
    </div>
  );
}

export function DueSoon({ overview }: { overview: Overview }) {
  return (
    <section className="card">
      <h2>{t("Due within 14 days")}</h2>
      <Bills title={t("Waiting for a person")} due={overview.due_waiting} page="/inbox" />
      <Bills title={t("Booked, whether paid or not")} due={overview.due_booked} page="/runs" />
    </section>
  );
}
