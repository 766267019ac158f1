import "../styles/questions.css";

import { useEffect, useRef } from "react";

import { useRunDraft } from "../api/drafts";
import { type Decide, isWaiting } from "../api/runs";
import { useSession } from "../api/session";
import type { Json, Run } from "../api/types";
import { Button } from "../ui/Button";
import { Picker } from "../ui/Picker";
import { answersOf, type Entry } from "./answers";
import { Field, isOneClick } from "./Field";
import { doubtsOperation, type Item, itemsOf, OPERATION, operationsOf } from "./items";
import { t } from "./texts";

/** All of a run's questions, sent as one answer. Entries outlast a correction made elsewhere. */
export function Questions({ run, decide }: { run: Run; decide: Decide }) {
  const operations = operationsOf(useSession().labels);
  const items = isWaiting(run) ? itemsOf(run, operations) : [];
  const [entries, setEntries] = useRunDraft<Record<string, Entry>>(
    run,
    "answers",
    {},
    (now) => Object.keys(now).length > 0,
  );
  const form = useRef<HTMLFormElement>(null);

  const values = answersOf(items, entries);
  const count = Object.keys(values).length;

  const { setDrafting } = decide;
  useEffect(() => {
    setDrafting(count > 0);
    return () => setDrafting(false);
  }, [count, setDrafting]);

  // The focus goes on to the questions that an answer brings up.
  const answered = useRef(false);
  useEffect(() => {
    if (run.status === "running" || decide.isPending) return;
    if (answered.current && run.status === "needs_input" && !decide.isError)
      form.current?.querySelector<HTMLElement>("input[data-answer]")?.focus();
    answered.current = false;
  }, [run.status, decide.isPending, decide.isError]);

  const [first, ...others] = items;
  if (!first) return null;
  const oneClick = !others.length && isOneClick(first);

  function send(values: Record<string, Json>) {
    answered.current = true;
    decide.mutate({ type: "answer", values }, { onSuccess: () => setEntries({}) });
  }

  function enter(item: Item, entry: Entry) {
    if (oneClick && "chosen" in entry) send({ [item.pointer]: entry.chosen });
    else setEntries({ ...entries, [item.key]: entry });
  }

  return (
    <form
      ref={form}
      className="questions"
      aria-label={t("Questions")}
      onSubmit={(event) => {
        event.preventDefault();
        send(values);
      }}
    >
      {!oneClick && <h3>{run.plan_hash ? t("Please check") : t("Alfred needs to know")}</h3>}
      {items.map((item) => (
        <Field
          key={item.key}
          run={run}
          item={item}
          entry={entries[item.key]}
          decide={oneClick ? decide : undefined}
          onEnter={(entry) => enter(item, entry)}
        />
      ))}
      {run.questions.some(doubtsOperation) && (
        <details className="question fold">
          <summary>{t("Choose another operation")}</summary>
          <Picker
            aria-label={t("Operation")}
            placeholder={t("Search or choose")}
            options={operations}
            value={undefined}
            onChange={(name) => send({ [OPERATION]: name })}
          />
        </details>
      )}
      {(count > 0 || !(oneClick || run.plan_hash)) && (
        <div className="actions">
          <p className="muted">
            {others.length > 0 && t("{count} of {all} answered", { count, all: items.length })}
          </p>
          <Button type="submit" tone="primary" disabled={!count || decide.isPending}>
            {others.length ? t("Send answers") : t("Send answer")}
          </Button>
        </div>
      )}
    </form>
  );
}
