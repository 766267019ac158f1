import { useMemo, useState } from "react";

import { isWaiting, useDecide } from "../api/runs";
import type { Run } from "../api/types";
import { Approval } from "../run/Approval";
import { CallCard } from "../run/CallCard";
import { Concerns } from "../run/Concerns";
import { useCorrection } from "../run/correction";
import { Editor } from "../run/Editor";
import { Outcome } from "../run/Outcome";
import { Recovery } from "../run/Recovery";
import { Rows } from "../run/Rows";
import { callRows, fieldRows, isUnsent, questionTarget, type Row } from "../run/values";
import { Button } from "../ui/Button";
import { useKeys } from "../ui/keys";
import { Failure } from "../ui/states";
import { Documents } from "./Documents";

function firstToCorrect(run: Run, rows: Row[]) {
  if (run.questions[0]) return questionTarget(run, run.questions[0]);
  const editable = rows.filter((row) => row.target);
  return (editable.find((row) => row.doubtful) ?? editable[0])?.target;
}

export function Review({ run, view, onNext }: { run: Run; view: string; onNext?: () => void }) {
  const decide = useDecide(run.request_id);
  const correction = useCorrection(decide);
  const [lit, setLit] = useState<string>();
  const planned = useMemo(() => run.calls.map((call) => callRows(run, call)), [run]);
  const read = useMemo(() => fieldRows(run), [run]);
  const unsent = run.calls.map((call, index) => (isUnsent(run, call) && planned[index]) || []);
  const waiting = isWaiting(run);
  const editing = waiting && correction.draft !== null;
  const hasDocuments = run.documents.length > 0;
  const pickable = editing && hasDocuments && !!correction.draft?.target.field;
  const onEdit = waiting ? correction.begin : undefined;
  const first = waiting && firstToCorrect(run, [...unsent.flat(), ...read]);
  useKeys({ e: first && (() => correction.begin(first)) });

  return (
    <>
      <div className="review" data-view={view}>
        {hasDocuments && (
          <Documents
            run={run}
            lit={lit}
            onLight={setLit}
            onEdit={onEdit}
            picking={pickable ? correction : undefined}
          />
        )}
        <div className="plan scroll">
          <div>
            <Outcome run={run} />
            <Concerns run={run} decide={decide} />
            {run.calls.map((call, index) => (
              <CallCard key={index} run={run} call={call}>
                {call.write && (
                  <Rows
                    rows={planned[index] ?? []}
                    lit={lit}
                    onLight={setLit}
                    onEdit={isUnsent(run, call) ? onEdit : undefined}
                  />
                )}
                {call.warnings.map((warning, at) => (
                  <p key={at} className="warning">
                    {warning}
                  </p>
                ))}
              </CallCard>
            ))}
            {read.length > 0 && (
              <details className="fold" open={!run.plan_hash || run.findings.length > 0}>
                <summary>Everything that was read</summary>
                <div className="call">
                  <Rows rows={read} lit={lit} onLight={setLit} onEdit={onEdit} />
                </div>
              </details>
            )}
          </div>
        </div>
      </div>
      <footer className="decision">
        <Failure error={decide.error} />
        {editing ? (
          <Editor
            correction={correction}
            busy={decide.isPending}
            hint={pickable ? "Type the value, or click its words on the page." : undefined}
          />
        ) : (
          <div className="actions">
            {run.status === "running" && <span className="working" aria-label="Working" />}
            {first && (
              <Button tone="quiet" shortcut="e" onClick={() => correction.begin(first)}>
                Correct
              </Button>
            )}
            {!waiting && onNext && (
              <Button shortcut="j" onClick={onNext}>
                Next run
              </Button>
            )}
            {waiting && <Approval run={run} decide={decide} />}
            <Recovery run={run} decide={decide} />
          </div>
        )}
      </footer>
    </>
  );
}
