import { memo, useEffect, useRef } from "react";
import { Link } from "wouter";

import type { RunSummary } from "../api/types";
import { runLink } from "../run/Outcome";
import { Badge } from "../ui/Badge";
import { ago, moment, shown, who } from "../ui/format";

interface Props {
  run: RunSummary;
  page: string;
  open: boolean;
  onOpen: (createdAt: number) => void;
}

export const RunItem = memo(function RunItem({ run, page, open, onOpen }: Props) {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (open) item.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  return (
    <li ref={item}>
      <Link
        href={runLink(run.request_id, page)}
        className="item"
        aria-current={open}
        onClick={() => onOpen(run.created_at)}
      >
        <strong>{shown(run.title || run.request_id)}</strong>
        <span className="muted">{[who(run.owner), run.operation].filter(Boolean).join(" · ")}</span>
        <span className="spread">
          <Badge status={run.status} />
          <time className="muted" title={moment(run.created_at)}>
            {ago(run.created_at)}
          </time>
        </span>
      </Link>
    </li>
  );
});
