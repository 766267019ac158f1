import { ScanText } from "lucide-react";
import { Link } from "wouter";

import type { Decide } from "../api/runs";
import type { Call, Json, Run } from "../api/types";
import { runLink } from "../questions/links";
import { Approval } from "../run/Approval";
import { CallCard } from "../run/CallCard";
import { Concerns } from "../run/Concerns";
import { useCorrection } from "../run/correction";
import { Editor } from "../run/Editor";
import { summaryOf } from "../run/Outcome";
import { Rows } from "../run/Rows";
import { callRows } from "../run/values";
import { shown } from "../ui/format";
import { Omitted } from "./Omitted";
import { t } from "./texts";

const FIRST_ROWS = 12;

/** Return the rows of what is sent. A value that is left out is explained below them instead. */
function rowsOf(run: Run, call: Call) {
  // An empty body has the key "".
  const omitted = call.omitted.flatMap(({ pointer }) => [pointer, ""]);
  const isEmpty = (value: Json) => value === null || shown(value) === "{}";
  const rows = callRows(run, call, call.labels);
  return rows.filter(({ key, value }) => !(omitted.includes(key) && isEmpty(value)));
}

/** What a waiting run would send, and the buttons that decide it. */
export function Confirmation({ run, decide }: { run: Run; decide: Decide }) {
  const correction = useCorrection(run, decide);
  const planned = run.calls.filter((call) => call.status === "planned");
  return (
    <>
      {planned.map((call, index) => (
        <CallCard key={index} run={run} call={call} plain>
          <Rows rows={rowsOf(run, call)} first={FIRST_ROWS} plain onEdit={correction.begin} />
          <Omitted call={call} onEdit={correction.begin} />
        </CallCard>
      ))}
      <Concerns run={run} decide={decide} />
      {correction.draft ? (
        <Editor correction={correction} busy={decide.isPending} />
      ) : (
        <div className="actions">
          <p className="muted lines">{summaryOf(run)}</p>
          {run.documents.length > 0 && (
            <Link href={runLink(run.request_id, "/inbox")} className="button">
              <ScanText /> {t("Review")}
            </Link>
          )}
          <Approval run={run} decide={decide} chat />
        </div>
      )}
    </>
  );
}
