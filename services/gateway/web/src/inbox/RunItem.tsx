import { memo, useEffect, useRef } from "react";
import { Link } from "wouter";

import { NEEDS_A_PERSON } from "../api/runs";
import { useOperationLabel } from "../api/session";
import { Badge } from "../ui/Badge";
import { ago, amount, day, isPast, moment, shown, who } from "../ui/format";
import type { Bill, RunSummary } from "./list";
import { t } from "./texts";

/** Two lines: supplier and total, then number and due date. */
export function BillLines({ run }: { run: Bill }) {
  const overdue = run.due && NEEDS_A_PERSON.includes(run.status) && isPast(run.due);
  return (
    <>
      <span className="pair">
        <strong>
          {shown(
            run.supplier ?? (run.number ? t("Supplier not read") : run.title || run.request_id),
          )}
        </strong>
        {run.total && <b>{amount(run.total, run.currency)}</b>}
      </span>
      <span className="pair muted">
        <span>{shown(run.number ?? "")}</span>
        {run.due && (
          <time dateTime={run.due} className={overdue ? "overdue" : undefined}>
            {t(overdue ? "was due {day}" : "due {day}", { day: day(run.due) })}
          </time>
        )}
      </span>
    </>
  );
}

interface Props {
  run: RunSummary;
  href: string;
  open: boolean;
  onOpen: (createdAt: number) => void;
}

export const RunItem = memo(function RunItem({ run, href, open, onOpen }: Props) {
  const item = useRef<HTMLLIElement>(null);
  const labelOf = useOperationLabel();
  const { operation } = run;
  // A run that was asked for by its operation has that for a title.
  const title = run.title.split(" · ").map((part) => (part === operation ? labelOf(part) : part));
  useEffect(() => {
    if (open) item.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  return (
    <li ref={item}>
      <Link href={href} className="item" aria-current={open} onClick={() => onOpen(run.created_at)}>
        {run.supplier || run.total ? (
          <BillLines run={run} />
        ) : (
          <>
            <strong>{shown(title.join(" · ") || run.request_id)}</strong>
            <span className="muted">
              {[who(run.owner), operation && labelOf(operation)].filter(Boolean).join(" · ")}
            </span>
          </>
        )}
        <span className="spread">
          <Badge status={run.broke_off ? "broke_off" : run.status} />
          <time className="muted" title={moment(run.created_at)}>
            {ago(run.created_at)}
          </time>
        </span>
      </Link>
    </li>
  );
});
