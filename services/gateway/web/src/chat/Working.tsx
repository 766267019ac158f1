import { CircleStop } from "lucide-react";

import type { Decide } from "../api/runs";
import type { Run } from "../api/types";
import { DecisionButton } from "../questions/DecisionButton";
import { useUnchangedFor } from "../questions/delay";
import { Notice } from "../ui/states";
import { t } from "./texts";

const SLOW_MS = 10_000;

function delayOf(run?: Run) {
  if (!run)
    return t("Your message is stored, but Alfred has not begun with it yet. Do not send it again.");
  const call = run.calls.find(({ status, write }) => write && status === "planned");
  return call && run.approved_by.length
    ? t("{api} has not answered yet, and may still carry this out. Do not ask for it again.", {
        api: call.api,
      })
    : t("This is taking longer than usual. You can wait, or stop and try again.");
}

/** Shows that a run is under way, says so when it is slow, and stops it. */
export function Working({ run, decide, said }: { run?: Run; decide: Decide; said: string }) {
  const stalled = useUnchangedFor(SLOW_MS, `${run?.revision}:${said.length}`);
  return (
    <>
      {stalled && !run?.waiting && <Notice tone="warn">{delayOf(run)}</Notice>}
      <div className="working-row">
        <span className="working" role="status" aria-label={t("Working")} />
        {run && (
          <DecisionButton
            tone="quiet"
            decide={decide}
            onClick={() => decide.mutate({ type: "cancel" })}
          >
            <CircleStop /> {t("Stop")}
          </DecisionButton>
        )}
      </div>
    </>
  );
}
