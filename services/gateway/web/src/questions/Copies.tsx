import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";

import { get, runPath } from "../api/http";
import { isWaiting } from "../api/runs";
import type { Run, Status } from "../api/types";
import { Notice } from "../ui/states";
import { runLink } from "./links";
import { t } from "./texts";

/** Warns of another run with this document. Alfred's own check comes only with an approval. */
export function Copies({ run }: { run: Run }) {
  const isAsked = run.questions.some(({ compared }) => compared?.length);
  const isOpen = isWaiting(run) && run.documents.length > 0 && !isAsked && !run.resumable;
  const { data } = useQuery({
    // It is loaded anew with the lists of runs, whenever a run's status changes.
    queryKey: ["runs", "copies", run.request_id, run.revision],
    queryFn: () =>
      get<{ request_id: string; status: Status }[]>(`${runPath(run.request_id)}/copies`),
    enabled: isOpen,
  });
  const first = isOpen && data?.[0];
  if (!first) return null;
  return (
    <Notice tone="warn">
      <strong>
        {first.status === "succeeded"
          ? t("This looks like a copy of a document that is booked.")
          : t("This document seems to be here twice.")}
      </strong>
      <p>
        {t("Another run has the same number, date and total.")}{" "}
        <Link href={runLink(first.request_id)}>{t("Open the other run")}</Link>
      </p>
    </Notice>
  );
}
