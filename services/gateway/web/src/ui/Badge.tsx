import type { Run, Status } from "../api/types";
import type { Tone } from "./states";
import { t } from "./texts";

export const STATUSES: Record<Status, { label: string; tone: Tone | "plain" }> = {
  needs_approval: { label: t("Needs approval"), tone: "info" },
  needs_input: { label: t("Needs input"), tone: "warn" },
  outcome_unknown: { label: t("Outcome unknown"), tone: "warn" },
  running: { label: t("Running"), tone: "info" },
  succeeded: { label: t("Succeeded"), tone: "good" },
  planned: { label: t("Not sent"), tone: "plain" },
  rejected: { label: t("Rejected"), tone: "plain" },
  cancelled: { label: t("Cancelled"), tone: "plain" },
  duplicate: { label: t("Duplicate"), tone: "plain" },
  failed: { label: t("Failed"), tone: "bad" },
};

const BADGES = {
  ...STATUSES,
  skipped: { label: t("Skipped"), tone: "warn" },
  broke_off: { label: t("Broke off"), tone: "warn" },
};

export function Badge({ status }: { status: keyof typeof BADGES }) {
  const { label, tone } = BADGES[status];
  return <span className={`badge ${tone} ${status}`}>{label}</span>;
}

/** A chat's run that has written counts as succeeded, even if its reply then ends in an error. */
export function RunBadge({ run: { status, error } }: { run: Run }) {
  return <Badge status={status === "succeeded" && error ? "broke_off" : status} />;
}
