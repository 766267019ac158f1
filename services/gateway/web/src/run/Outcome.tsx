import { canCorrect, hasValues, isWaiting } from "../api/runs";
import type { Call, Run } from "../api/types";
import { OtherRuns } from "../questions/OtherRuns";
import { SideBySide } from "../questions/SideBySide";
import { t } from "../questions/texts";
import { STATUSES } from "../ui/Badge";
import { moment, shown } from "../ui/format";
import { Notice, type Tone } from "../ui/states";

function done({ name, label = name, api, reply }: Call) {
  const body = reply?.body;
  const id = body && typeof body === "object" && !Array.isArray(body) ? body.id : null;
  return typeof id === "string" || typeof id === "number"
    ? t("Done: {call}. It is record {id} in {api}.", { call: label, id: shown(id), api })
    : t("Done: {call}.", { call: label });
}

/** Return what was written, or else the feedback, unless that repeats findings and questions. */
export function summaryOf(run: Run) {
  const { status, error, calls, turns, feedback } = run;
  if (error) return feedback;
  if (isWaiting(run)) return "";
  const writes = calls.filter((call) => call.write);
  const isClean = status === "succeeded" && calls.every((call) => call.status === "succeeded");
  return isClean && writes.length && !turns.length ? writes.map(done).join("\n") : feedback;
}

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
