import { Link } from "wouter";

import type { Run } from "../api/types";
import { STATUSES } from "../ui/Badge";
import { Notice } from "../ui/states";

export const runLink = (id: string, page = "/runs") => `${page}?run=${encodeURIComponent(id)}`;

/** The feedback, less the findings and questions, which have places of their own. */
export function summaryOf({ feedback, findings, questions }: Run) {
  const said = [...findings, ...questions].map(({ message }) => message);
  return said.reduce((text, message) => text.replace(message, ""), feedback).trim();
}

/** Alfred's own account of where a run stands. It may quote a document, so it is plain text. */
export function Outcome({ run }: { run: Run }) {
  const text = summaryOf(run);
  const { tone } = STATUSES[run.status];
  if (!text || (run.status === "running" && !run.waiting)) return null;
  return (
    <Notice tone={tone === "plain" ? "info" : tone}>
      <p className="lines">{text}</p>
      {run.duplicate_of && <Link href={runLink(run.duplicate_of)}>Open the first run</Link>}
    </Notice>
  );
}
