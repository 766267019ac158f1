import { Fragment, lazy, Suspense } from "react";
import { Link } from "wouter";

import { isWaiting, useDecide, useLive, useRun } from "../api/runs";
import type { Run } from "../api/types";
import { CallCard } from "../run/CallCard";
import { Outcome, runLink } from "../run/Outcome";
import { Recovery } from "../run/Recovery";
import { usageOf } from "../run/usage";
import { Boundary } from "../ui/Boundary";
import { Logo } from "../ui/Logo";
import { Failure, Notice } from "../ui/states";
import { Confirmation } from "./Confirmation";

const markdown = import("../ui/Markdown");
const Markdown = lazy(() => markdown);

function Said({ text }: { text?: string }) {
  if (!text) return null;
  const plain = <p className="lines">{text}</p>;
  return (
    <Boundary fallback={plain}>
      <Suspense fallback={plain}>
        <Markdown text={text} />
      </Suspense>
    </Boundary>
  );
}

/** The model's turns, each followed by the calls that it made. Planned writes come later. */
function Steps({ run }: { run: Run }) {
  const made = run.calls.filter((call) => !isWaiting(run) || call.status !== "planned");
  const callsOf = (turn: number) =>
    made.map(
      (call, index) =>
        Math.min(call.turn ?? Infinity, run.turns.length) === turn && (
          <CallCard key={index} run={run} call={call} />
        ),
    );
  return [...run.turns, ""].map((text, turn) => (
    <Fragment key={turn}>
      <Said text={text} />
      {callsOf(turn)}
    </Fragment>
  ));
}

function Footer({ run }: { run: Run }) {
  const { tokens, cost } = usageOf(run);
  return (
    <footer>
      <Link href={`${runLink(run.request_id)}&view=timeline`}>Timeline</Link>
      {tokens > 0 && <span>{tokens.toLocaleString()} tokens</span>}
      {tokens > 0 && cost && <span>{cost}</span>}
    </footer>
  );
}

export function Reply({ id, latest }: { id: string; latest: boolean }) {
  const run = useRun(id, { fetch: false }).data;
  const decide = useDecide(id);
  const running = !run || run.status === "running";
  const { texts, refusal, offline } = useLive(id, running || (latest && !!run && isWaiting(run)));
  const unfinished = Object.entries(texts).filter(([turn]) => +turn >= (run?.turns.length ?? 0));
  const answered = run?.status === "succeeded" && run.turns.at(-1)?.trim() === run.feedback.trim();
  return (
    <div className="reply" aria-live="polite" aria-busy={running}>
      <Logo size={26} label="Alfred" />
      <div>
        {run && <Steps run={run} />}
        {running && unfinished.map(([turn, text]) => <Said key={turn} text={text} />)}
        {running && !refusal && <span className="working" role="status" aria-label="Working" />}
        {run && isWaiting(run) && <Confirmation run={run} decide={decide} />}
        {run && !isWaiting(run) && !answered && <Outcome run={run} />}
        {run && <Recovery run={run} decide={decide} />}
        {offline && <Notice tone="warn">The connection was lost. Reconnecting…</Notice>}
        <Failure error={refusal ?? decide.error} />
        {run && !running && <Footer run={run} />}
      </div>
    </div>
  );
}
