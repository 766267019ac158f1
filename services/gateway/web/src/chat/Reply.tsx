import { FileText } from "lucide-react";
import { Fragment, lazy, Suspense, useEffect, useEffectEvent } from "react";
import { Link } from "wouter";

import { useLive } from "../api/live";
import { canCorrect, isWaiting, useDecide, useRun } from "../api/runs";
import type { Run } from "../api/types";
import { runLink } from "../questions/links";
import { CallCard } from "../run/CallCard";
import { Outcome } from "../run/Outcome";
import { Recovery } from "../run/Recovery";
import { usageOf } from "../run/usage";
import { Boundary } from "../ui/Boundary";
import { shown } from "../ui/format";
import { Logo } from "../ui/Logo";
import { Failure, Notice } from "../ui/states";
import { Confirmation } from "./Confirmation";
import { Records } from "./Records";
import { t } from "./texts";
import { Working } from "./Working";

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

/** The model's turns, each followed by the calls that it made. Without a model, a read is a table. */
function Steps({ run }: { run: Run }) {
  const made = run.calls.filter((call) => !isWaiting(run) || call.status !== "planned");
  const callsOf = (turn: number) =>
    made.map(
      (call, index) =>
        Math.min(call.turn ?? Infinity, run.turns.length) === turn && (
          <Fragment key={index}>
            <CallCard run={run} call={call} plain />
            {!run.turns.length && !call.write && call.status === "succeeded" && (
              <Records call={call} />
            )}
          </Fragment>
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
      {canCorrect(run) && !isWaiting(run) && (
        <Link href={runLink(run.request_id)}>{t("Correct")}</Link>
      )}
      <Link href={`${runLink(run.request_id)}&view=timeline`}>{t("Timeline")}</Link>
      {tokens > 0 && <span>{t("{tokens} tokens", { tokens })}</span>}
      {tokens > 0 && cost && <span>{cost}</span>}
    </footer>
  );
}

/** Return whether the model's words or a table say all that there is to say. */
function speaksForItself({ status, error, turns, calls }: Run) {
  const onlyRead = calls.length > 0 && calls.every((c) => !c.write && c.status === "succeeded");
  return status === "succeeded" && !error && (turns.length > 0 || onlyRead);
}

/** Return whether a call was refused and nothing written, whatever the model made of that. */
function cameToNothing({ status, error, audit, calls }: Run) {
  const wrote = calls.some((call) => call.write && call.status === "succeeded");
  const refused = audit.some(({ event }) => event === "tool_refused");
  return status === "succeeded" && !error && refused && !wrote;
}

/** One run, from its first word to its outcome. */
function Progress({ id, run }: { id: string; run?: Run }) {
  const decide = useDecide(id);
  const running = !run || run.status === "running";
  const waiting = !!run && isWaiting(run);
  const { texts, refusal, offline } = useLive(id, running || waiting);
  const unfinished = Object.entries(texts).filter(([turn]) => +turn >= (run?.turns.length ?? 0));
  // Why a decision was refused is no longer true once the run has moved on.
  const forget = useEffectEvent(() => decide.isError && decide.reset());
  useEffect(() => void forget(), [running, waiting]);
  return (
    <>
      {run && <Steps run={run} />}
      {running && unfinished.map(([turn, text]) => <Said key={turn} text={text} />)}
      {run && waiting && <Confirmation run={run} decide={decide} />}
      {run && !waiting && !speaksForItself(run) && <Outcome run={{ ...run, other_runs: [] }} />}
      {run && cameToNothing(run) && (
        <Notice tone="info">
          {t("Alfred refused a call that the model asked for. Nothing was changed.")}
        </Notice>
      )}
      {running && !refusal && <Working run={run} decide={decide} said={unfinished.join()} />}
      {run && <Recovery run={run} decide={decide} chat />}
      {offline && <Notice tone="warn">{t("The connection was lost. Reconnecting…")}</Notice>}
      <Failure error={refusal ?? decide.error} />
      {run && !running && <Footer run={run} />}
    </>
  );
}

function DocumentName({ run, number, count }: { run?: Run; number: number; count: number }) {
  return (
    <h2 className="document-name">
      <FileText /> {shown(run?.documents[0]?.name ?? "")}
      <span className="muted">{t("{number} of {count}", { number, count })}</span>
    </h2>
  );
}

function OtherRun({ id, ...position }: { id: string; number: number; count: number }) {
  const run = useRun(id, { fetch: false }).data;
  return (
    <div className="document">
      <DocumentName run={run} {...position} />
      <Progress id={id} run={run} />
    </div>
  );
}

/** A message's run, followed by those that were started for its other documents. */
export function Reply({ id }: { id: string }) {
  const run = useRun(id, { fetch: false }).data;
  const others = run?.other_runs ?? [];
  const count = others.length + 1;
  return (
    <div className="reply" aria-live="polite" aria-busy={!run || run.status === "running"}>
      <Logo size={26} label="Alfred" />
      <div>
        {count > 1 && <DocumentName run={run} number={1} count={count} />}
        <Progress id={id} run={run} />
        {others.map((other, index) => (
          <OtherRun key={other} id={other} number={index + 2} count={count} />
        ))}
      </div>
    </div>
  );
}
