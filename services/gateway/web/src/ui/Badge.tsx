import type { Status } from "../api/types";
import type { Tone } from "./states";

export const STATUSES: Record<Status, { label: string; tone: Tone | "plain" }> = {
  needs_approval: { label: "Needs approval", tone: "info" },
  needs_input: { label: "Needs input", tone: "warn" },
  outcome_unknown: { label: "Outcome unknown", tone: "warn" },
  running: { label: "Running", tone: "info" },
  succeeded: { label: "Succeeded", tone: "good" },
  planned: { label: "Not sent", tone: "plain" },
  rejected: { label: "Rejected", tone: "plain" },
  cancelled: { label: "Cancelled", tone: "plain" },
  duplicate: { label: "Duplicate", tone: "plain" },
  failed: { label: "Failed", tone: "bad" },
};

export function Badge({ status }: { status: Status | "skipped" }) {
  const { label, tone } =
    status === "skipped" ? { label: "Skipped", tone: "warn" } : STATUSES[status];
  return <span className={`badge ${tone} ${status}`}>{label}</span>;
}
