import { useMemo } from "react";

import { canCorrect } from "../api/runs";
import type { Run } from "../api/types";
import { Omitted } from "../chat/Omitted";
import { CallCard } from "../run/CallCard";
import { Rows } from "../run/Rows";
import { callRows, isUnsent, type Target } from "../run/values";
import { t } from "./texts";

interface Props {
  run: Run;
  lit?: string;
  onLight: (key?: string) => void;
  onEdit: (target: Target) => void;
}

const Warnings = ({ warnings }: { warnings: string[] }) =>
  warnings.map((warning, index) => (
    <p key={index} className="warning">
      {warning}
    </p>
  ));

function usePlan({ run, onEdit }: Props) {
  const rows = useMemo(() => run.calls.map((call) => callRows(run, call)), [run]);
  return run.calls.map((call, index) => ({
    call,
    rows: (call.write && rows[index]) || [],
    onEdit: canCorrect(run) && isUnsent(run, call) ? onEdit : undefined,
  }));
}

/** Each call with every value that it sends. */
export function Calls(props: Props) {
  const { run, lit, onLight } = props;
  return usePlan(props).map(({ call, rows, onEdit }, index) => (
    <CallCard key={index} run={run} call={call}>
      {call.write && <Rows rows={rows} lit={lit} onLight={onLight} onEdit={onEdit} />}
      {onEdit && <Omitted call={call} onEdit={onEdit} />}
      <Warnings warnings={call.warnings} />
    </CallCard>
  ));
}

/** What the calls send that the bill does not show. A value given by hand is never folded away. */
export function AlsoSent(props: Props) {
  const { run, lit, onLight } = props;
  const codes = new Set(run.form?.codes.flatMap(({ values }) => Object.keys(values)));
  const plan = usePlan(props).map(({ rows, ...rest }) => ({
    ...rest,
    rows: rows.filter(
      (row) => !(row.isInBill || codes.has(row.key) || (run.form && row.origin === "lookup")),
    ),
  }));
  const rows = plan.flatMap((each) => each.rows);
  const warnings = run.calls.flatMap(({ warnings, notes }) =>
    warnings.filter((warning) => !notes?.includes(warning)),
  );
  const byHand = ["person", "request", "model"];
  return (
    <>
      {rows.length > 0 && (
        <details
          className="fold"
          open={rows.some((r) => r.doubtful || byHand.includes(r.origin ?? ""))}
        >
          <summary>{t("Also sent")}</summary>
          <div className="call">
            {plan.map(({ rows, onEdit }, index) => (
              <Rows key={index} rows={rows} lit={lit} onLight={onLight} onEdit={onEdit} />
            ))}
          </div>
        </details>
      )}
      <Warnings warnings={warnings} />
    </>
  );
}
