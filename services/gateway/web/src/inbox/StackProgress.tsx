import { X } from "lucide-react";
import { Link } from "wouter";

import { Button, IconButton } from "../ui/Button";
import { shown } from "../ui/format";
import { useStack } from "./stack";
import { t } from "./texts";

export function StackProgress() {
  const { sheets, busy, retry, stop, clear } = useStack();
  if (!sheets.length) return null;
  const started = sheets.filter(({ state }) => state === "started").length;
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
      {!busy && started > 0 && <Link href="/runs">{t("See what became of them")}</Link>}
    </section>
  );
}
