import type { Run } from "../api/types";
import type { Layout } from "../bill/layout";
import { itemsOf } from "../questions/items";
import { t } from "../questions/texts";
import { fieldKey, tokens } from "../run/values";
import { Notice } from "../ui/states";

/** Return the fields that are doubtful on the bill, and the run without the questions on them. */
export function splitDoubts(run: Run) {
  const offered = run.form?.fields.map(({ name }) => name) ?? [];
  const doubts = new Set<string>();
  const questions = run.questions.filter((question) => {
    const [item] = itemsOf({ ...run, questions: [question] }, []);
    const name = item?.pointer.startsWith(fieldKey()) && tokens(item.pointer)[1];
    const isDoubt = run.plan_hash && question.reason === "uncertain" && !item?.options.length;
    if (!isDoubt || !name || !offered.includes(name)) return true;
    doubts.add(name);
    return false;
  });
  return { doubts: [...doubts], rest: { ...run, questions } };
}

/** Leads to the doubtful values, which may be below the fold. They are corrected on the bill. */
export function Doubts(props: { names: string[]; layout: Layout; onGoTo: (key: string) => void }) {
  if (!props.names.length) return null;
  return (
    <Notice tone="warn">
      <p className="doubts">
        <strong>{t("Please check")}</strong>
        {props.names.map((name) => (
          <button key={name} type="button" onClick={() => props.onGoTo(fieldKey(name))}>
            {props.layout.label(name)}
          </button>
        ))}
      </p>
    </Notice>
  );
}
