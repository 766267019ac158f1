import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { keepRun, runKey } from "../api/cache";
import { get, runPath } from "../api/http";
import type { Run } from "../api/types";
import { RunBadge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { shown } from "../ui/format";
import type { Answer } from "./following";
import { t } from "./texts";

const POLL_MS = 1000;

export interface Approval {
  id: string;
  name: string;
  answer: Answer;
}

function heading(answer: Answer, done: boolean) {
  if (answer === "awaited") return t("Sending the approval:");
  if (answer === "accepted") return done ? t("Approved:") : t("Approved, but not done:");
  const refused = answer.status >= 400 && answer.status < 500;
  return refused ? t("Not approved:") : t("Approval not confirmed:");
}

/** Follows a run that was left on its approval. Unless it succeeds, it stays until dismissed. */
export function Approved(props: Approval & { href: string; latest: boolean }) {
  const { id, answer } = props;
  const [dismissed, setDismissed] = useState<string>();
  const { data: run } = useQuery({
    queryKey: runKey(id),
    queryFn: async () => keepRun(await get<Run>(runPath(id))),
    enabled: answer !== "awaited",
    staleTime: POLL_MS,
    refetchInterval: ({ state }) => state.data?.status === "running" && POLL_MS,
  });
  if (!run) return null;
  const error = typeof answer === "object" ? answer : null;
  const done = run.status === "succeeded" || run.status === "running";
  const said = heading(answer, done);
  if (said === dismissed || (run.status === "succeeded" && !error && !props.latest)) return null;
  return (
    <div className="approved" role={error || (answer === "accepted" && !done) ? "alert" : "status"}>
      <p>
        <span className="muted">{said}</span> <Link href={props.href}>{shown(props.name)}</Link>{" "}
        {error?.message}
      </p>
      {answer !== "awaited" && <RunBadge run={run} />}
      <IconButton icon={X} label={t("Dismiss")} onClick={() => setDismissed(said)} />
    </div>
  );
}
