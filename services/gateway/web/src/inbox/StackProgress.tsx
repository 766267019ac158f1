import { X } from "lucide-react";
import { Link } from "wouter";

import { runLink } from "../questions/links";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { shown } from "../ui/format";
import { useRuns } from "./list";
import { type Sheet, useStack } from "./stack";
import { t } from "./texts";

/** The stack's runs that ended without a booking, since those never come to the inbox. */
function Unbooked({ sheets }: { sheets: Sheet[] }) {
  const since = Math.floor(Math.min(...sheets.map(({ startedAt }) => startedAt ?? 0)));
  const ended = useRuns(`status=failed&status=rejected&status=duplicate&since=${since}&limit=200`);
  // The id of a split-off run begins with that of its file's run.
  const runs = ended.data?.pages[0]?.runs.flatMap((run) => {
    const sheet = sheets.find(({ id }) => run.request_id.includes(id));
    return sheet ? [{ ...run, title: sheet.file.name }] : [];
  });
  if (!runs?.length) return null;
  return (
    <div className="refused" role="alert">
      <strong>{t("Not booked:")}</strong>
      {runs.map(({ request_id, title, status }) => (
        <Link key={request_id} href={runLink(request_id, "/inbox")} className="pair">
          <span>{shown(title)}</span>
          <Badge status={status} />
        </Link>
      ))}
    </div>
  );
}

export function StackProgress() {
  const { sheets, busy, retry, stop, clear } = useStack();
  if (!sheets.length) return null;
  const begun = sheets.filter(({ state }) => state === "started");
  const started = begun.length;
  const failed = sheets.filter(({ state }) => state === "failed");
  const summary = t("Files started: {started} of {count}", { started, count: sheets.length });
  return (
    <section className="stack" aria-label={t("Added files")}>
      <div className="spread">
        <strong role="status">{summary}</strong>
        {busy ? (
          <Button tone="quiet" onClick={stop}>
            {t("Stop")}
          </Button>
        ) : (
          <IconButton icon={X} label={t("Dismiss")} onClick={clear} />
        )}
      </div>
      {busy && (
        <progress aria-label={summary} max={sheets.length} value={started + failed.length} />
      )}
      {sheets.some(({ state }) => state === "held") && (
        <p className="muted">
          {t("The rest follow at the pace of your rate limit. Keep this tab open.")}
        </p>
      )}
      {failed.length > 0 && (
        <div className="refused" role="alert" tabIndex={0}>
          {failed.map(({ id, file, problem = "" }) => (
            <p key={id}>
              {shown(problem.includes(file.name) ? problem : `${file.name}: ${problem}`)}
            </p>
          ))}
        </div>
      )}
      {!busy && failed.length > 0 && <Button onClick={retry}>{t("Try these again")}</Button>}
      {started > 0 && <Unbooked sheets={begun} />}
      {!busy && started > 0 && <Link href="/runs">{t("See what became of them")}</Link>}
    </section>
  );
}
