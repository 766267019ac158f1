import { useState } from "react";

import type { Decide } from "../api/runs";
import type { Run } from "../api/types";
import { DecisionButton } from "../questions/DecisionButton";
import { useUnchangedFor } from "../questions/delay";
import { ReasonDialog } from "../questions/ReasonDialog";
import { SettleDialog } from "../questions/SettleDialog";
import { t } from "../questions/texts";

const SLOW_MS = 3000;

interface Props {
  run: Run;
  decide: Decide;
  /** A chat has a Stop of its own while it runs. */
  chat?: boolean;
}

function Settle({ run, decide }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <DecisionButton decide={decide} tone="primary" onClick={() => setAsking(true)}>
        {t("Settle…")}
      </DecisionButton>
      {asking && <SettleDialog run={run} decide={decide} onClose={() => setAsking(false)} />}
    </>
  );
}

function Cancel({ decide, label }: { decide: Decide; label: string }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <DecisionButton decide={decide} onClick={() => setAsking(true)}>
        {label}…
      </DecisionButton>
      {asking && (
        <ReasonDialog
          title={t("Cancel this run?")}
          action={label}
          onConfirm={(reason) => decide.mutate({ type: "cancel", reason })}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

function Running({ run, decide }: Props) {
  const isSlow = useUnchangedFor(SLOW_MS, run.request_id);
  return (run.waiting || isSlow) && <Cancel decide={decide} label={t("Cancel the run")} />;
}

function HalfWritten({ run, decide }: Props) {
  return (
    <div className="approval">
      <Cancel decide={decide} label={t("Cancel the rest")} />
      {run.skippable && (
        <DecisionButton decide={decide} onClick={() => decide.mutate({ type: "skip" })}>
          {t("Skip this call")}
        </DecisionButton>
      )}
      <DecisionButton
        decide={decide}
        tone="primary"
        onClick={() => decide.mutate({ type: "resume" })}
      >
        {t("Resume")}
      </DecisionButton>
    </div>
  );
}

const RETRY_LABELS: Partial<Record<Run["status"], string>> = {
  rejected: t("Reopen"),
  duplicate: t("Check again"),
};

/** What a person can do about a run that is held up or has stopped short. */
export function Recovery(props: Props) {
  const { run, decide, chat } = props;
  if (run.status === "running") return chat ? null : <Running {...props} />;
  if (run.status === "outcome_unknown") return <Settle {...props} />;
  if (run.resumable) return <HalfWritten {...props} />;
  if (!run.retryable) return null;
  return (
    <DecisionButton
      decide={decide}
      tone={run.status === "failed" ? "primary" : undefined}
      onClick={() => decide.mutate({ type: "retry" })}
    >
      {RETRY_LABELS[run.status] ?? t("Retry")}
    </DecisionButton>
  );
}
