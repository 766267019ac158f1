import { type Decide, isWaiting } from "../api/runs";
import type { Run } from "../api/types";
import { BILL_FORM } from "../bill/Bill";
import type { Draft } from "../bill/draft";
import { Approval } from "../run/Approval";
import { Recovery } from "../run/Recovery";
import { Button } from "../ui/Button";
import { shown } from "../ui/format";
import { t } from "./texts";

interface Props {
  run: Run;
  decide: Decide;
  draft: Draft;
  onCorrect?: () => void;
  onNext?: () => void;
}

/** What a click on a word would fill. On a phone, the bill is out of sight meanwhile. */
function Picking({ draft }: { draft: Draft }) {
  const { active } = draft;
  if (!active) return draft.isDirty && <p className="muted">{t("Not saved yet.")}</p>;
  const edit = draft.editAt(active);
  return (
    <p className="picking">
      <strong>{active.label}</strong>{" "}
      <span className="muted">
        {edit?.picked ? shown(edit.text) : t("Type, or click words on the page.")}
      </span>
    </p>
  );
}

/** A plan cannot be approved while the bill shows changes that it lacks. */
export function Decision({ run, decide, draft, onCorrect, onNext }: Props) {
  const waiting = isWaiting(run);
  return (
    <div className="actions">
      <Picking draft={draft} />
      {run.status === "running" && (
        <span className="working" role="status" aria-label={t("Working")} />
      )}
      {draft.isDirty ? (
        <div className="approval">
          <Button disabled={draft.isSaving} onClick={draft.discard}>
            {t("Discard")}
          </Button>
          <Button
            type="submit"
            form={BILL_FORM}
            tone="primary"
            disabled={draft.isSaving}
            onClick={(event) => {
              event.preventDefault(); // In another view there is no form to submit.
              draft.save();
            }}
          >
            {t("Save")} <kbd aria-hidden>↵</kbd>
          </Button>
        </div>
      ) : (
        <>
          {onCorrect && !draft.active && (
            <Button tone="quiet" shortcut="e" onClick={onCorrect}>
              {t("Correct")}
            </Button>
          )}
          {!waiting && onNext && (
            <Button shortcut="j" onClick={onNext}>
              {t("Next run")}
            </Button>
          )}
          {waiting && <Approval run={run} decide={decide} />}
        </>
      )}
      {(!draft.isDirty || run.status === "running") && <Recovery run={run} decide={decide} />}
    </div>
  );
}
