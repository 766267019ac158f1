import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useEffect } from "react";
import { Link } from "wouter";

import { keepRun, runKey } from "../api/cache";
import { get, runPath } from "../api/http";
import type { Run } from "../api/types";
import { RunBadge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { shown } from "../ui/format";
import { type Answer, type Approval, forget, note } from "./approvals";
import { t } from "./texts";

const POLL_MS = 1000;

/** Return what to say of the approval, and whether the person has to act. */
function standing(answer: Answer, run: Run): [heading: string, isTrouble: boolean] {
  if (answer === "awaited") return [t("Sending the approval:"), false];
  if (answer !== "accepted") {
    const refused = answer.status >= 400 && answer.status < 500;
    return [refused ? t("Not approved:") : t("Approval not confirmed:"), true];
  }
  if (run.status === "needs_approval" && run.approved_by.length)
    return [t("Approved, and waits for a colleague:"), false];
  const isDone = run.status === "succeeded" || run.status === "running";
  return isDone ? [t("Approved:"), false] : [t("Approved, but not done:"), true];
}

/** Follows a run that was left on its approval. Unless it succeeds, it stays until dismissed. */
export function Approved(props: Approval & { href: string; latest: boolean }) {
  const { id, answer } = props;
  const { data: run } = useQuery({
    queryKey: runKey(id),
    queryFn: async () => keepRun(await get<Run>(runPath(id))),
    enabled: answer !== "awaited",
    staleTime: POLL_MS,
    refetchInterval: ({ state }) => state.data?.status === "running" && POLL_MS,
  });
  const [heading, isTrouble] = run ? standing(answer, run) : [];
  const isDismissed = !!heading && heading === props.dismissed;
  const isSettled = !!run && answer !== "awaited" && run.status !== "running";
  const isOver = isSettled && (isDismissed || (!isTrouble && !props.latest));
  useEffect(() => {
    if (isOver) forget(id);
  }, [isOver, id]);
  if (!run || isDismissed || isOver) return null;
  return (
    <div className="approved" role={isTrouble ? "alert" : "status"}>
      <p>
        <span className="muted">{heading}</span> <Link href={props.href}>{shown(props.name)}</Link>{" "}
        <small>{typeof answer === "object" ? answer.message : run.error?.message}</small>
      </p>
      {answer !== "awaited" && <RunBadge run={run} />}
      <IconButton icon={X} label={t("Dismiss")} onClick={() => note(id, { dismissed: heading })} />
    </div>
  );
}
