import { Link } from "wouter";

import type { Run } from "../api/types";
import { STATUSES } from "../ui/Badge";
import { Notice } from "../ui/states";

export const runLink = (id: string, page = "/runs") => `${page}?run=${encodeURIComponent(id)}`;

/** Alfred's own account of where a run stands. It may quote a document, so it is plain text. */
export function Outcome({ run }: { run: Run }) {
  const text = run.feedback || run.error?.message;
  const { tone } = STATUSES[run.status];
  if (!text || run.status === "running") return null;
  return (
    <Notice tone={tone === "plain" ? "info" : tone}>
      <p className="lines">{text}</p>
      {run.duplicate_of && <Link href={runLink(run.duplicate_of)}>Open the first run</Link>}
    </Notice>
  );
}
