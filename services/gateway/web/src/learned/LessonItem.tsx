import { useState } from "react";
import { Link } from "wouter";

import { runLink } from "../questions/links";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { dayAt, moment, shown, who } from "../ui/format";
import { Failure, Notice } from "../ui/states";
import { inWords, KINDS, type Lesson, useForget } from "./lessons";
import { t } from "./texts";

const WARNINGS: Record<string, string> = {
  account: t("The supplier's next document may name any bank account without a warning."),
  company: t("Once no name is known, Alfred no longer notices a document for another firm."),
};

function Said({ lesson }: { lesson: Lesson }) {
  return (
    <div>
      <strong>{shown(lesson.subject)}</strong>
      {lesson.statements.map((statement, index) => (
        <p key={index}>{inWords(statement)}</p>
      ))}
    </div>
  );
}

function Confirm({ lesson, onClose }: { lesson: Lesson; onClose: () => void }) {
  const forget = useForget(lesson);
  const warning = WARNINGS[lesson.kind];
  return (
    <Dialog title={t("Forget this?")} onClose={onClose}>
      <Said lesson={lesson} />
      {warning && <Notice tone="warn">{warning}</Notice>}
      <p className="muted">
        {!warning && t("Alfred will work it out again, or ask.")}{" "}
        {t("What is booked stays booked. Your name is recorded.")}
      </p>
      <Failure error={forget.error} />
      <Button
        tone="danger"
        disabled={forget.isPending}
        onClick={() => forget.mutate(undefined, { onSuccess: onClose })}
      >
        {t("Forget")}
      </Button>
    </Dialog>
  );
}

function origin({ by }: Lesson, forgotten: boolean) {
  if (forgotten) return t("Forgotten by {name}", { name: who(by) });
  return by && by !== "alfred" ? t("Confirmed by {name}", { name: who(by) }) : t("From a booking");
}

export function LessonItem(props: { lesson: Lesson; forgotten: boolean; locked: boolean }) {
  const { lesson, forgotten, locked } = props;
  const [asking, setAsking] = useState(false);
  const run = lesson.statements[0]?.[1].run;
  return (
    <li>
      <span className="badge plain">{KINDS[lesson.kind] ?? lesson.kind}</span>
      <div className="said">
        <Said lesson={lesson} />
        <p className="muted">
          {[origin(lesson, forgotten), lesson.api].filter(Boolean).join(" · ")} ·{" "}
          <time title={moment(lesson.at)}>{dayAt(lesson.at)}</time>
          {run && (
            <>
              {" · "}
              <Link href={runLink(run)}>{t("Open the run that taught it")}</Link>
            </>
          )}
        </p>
      </div>
      {!forgotten && locked && (
        <small className="muted">{t("Only an admin may forget this")}</small>
      )}
      {!forgotten && !locked && (
        <Button
          aria-label={t("Forget {subject}", { subject: lesson.subject })}
          onClick={() => setAsking(true)}
        >
          {t("Forget")}
        </Button>
      )}
      {asking && <Confirm lesson={lesson} onClose={() => setAsking(false)} />}
    </li>
  );
}
