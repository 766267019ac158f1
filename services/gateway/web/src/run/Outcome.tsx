import { canCorrect, hasValues, isWaiting } from "../api/runs";
import type { Run } from "../api/types";
import { OtherRuns } from "../questions/OtherRuns";
import { SideBySide } from "../questions/SideBySide";
import { t } from "../questions/texts";
import { STATUSES } from "../ui/Badge";
import { moment } from "../ui/format";
import { Notice, type Tone } from "../ui/states";

/** Return the feedback, unless it only repeats findings and questions, which have their places. */
export const summaryOf = (run: Run) => (isWaiting(run) && !run.error ? "" : run.feedback);

/** A run that left something undone is not green. */
function toneOf({ status, error, calls }: Run): Tone {
  const { tone } = STATUSES[status];
  const isPartial = error || calls.some((call) => call.write && call.status !== "succeeded");
  return tone === "plain" ? "info" : tone === "good" && isPartial ? "warn" : tone;
}

function nextStepOf(run: Run) {
  if (run.status === "failed" && !run.retryable)
    return t("Send the request again once the cause is mended.");
  if (isWaiting(run) || !canCorrect(run) || !hasValues(run)) return null;
  if (run.status === "duplicate")
    return t("If a value was misread or mistyped, correct it, and the run goes on.");
  if (run.status === "failed") return t("Correct a value, or retry. Your corrections are kept.");
  return null;
}

function Standing({ run }: { run: Run }) {
  if (run.waiting) {
    return (
      <Notice tone="warn">
        <strong>{t("Waiting since {time}", { time: moment(run.waiting.since) })}</strong>
        <p>{run.waiting.message}</p>
        <p className="muted">{t("The run goes on by itself once that is over.")}</p>
      </Notice>
    );
  }
  const [text, nextStep] = [summaryOf(run), nextStepOf(run)];
  if (!text || run.status === "running") return null;
  return (
    <Notice tone={toneOf(run)}>
      <p className="lines">{text}</p>
      {nextStep && <p className="muted">{nextStep}</p>}
    </Notice>
  );
}

/** Alfred's own account of where a run stands. It may quote a document, so it is plain text. */
export function Outcome({ run }: { run: Run }) {
  return (
    <>
      <Standing run={run} />
      {run.duplicate_of && (
        <div className="related">
          <SideBySide own={run.request_id} first={run.duplicate_of} />
        </div>
      )}
      <OtherRuns ids={run.other_runs} />
    </>
  );
}
