import type { Status } from "../api/types";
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

export function Badge({ status }: { status: Status | "skipped" }) {
  const { label, tone } =
    status === "skipped" ? { label: t("Skipped"), tone: "warn" } : STATUSES[status];
  return <span className={`badge ${tone} ${status}`}>{label}</span>;
}
