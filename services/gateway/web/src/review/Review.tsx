import { useMemo, useState } from "react";
import { flushSync } from "react-dom";

import { canCorrect, type Decide, hasValues, useDecide } from "../api/runs";
import type { Run } from "../api/types";
import { Bill } from "../bill/Bill";
import { focusEntry, useDraft } from "../bill/draft";
import { useTypingInto } from "../bill/keys";
import { layoutOf } from "../bill/layout";
import { useCellBoxes, useLayouts } from "../bill/queries";
import { Concerns } from "../run/Concerns";
import { useCorrection } from "../run/correction";
import { Editor } from "../run/Editor";
import { Outcome } from "../run/Outcome";
import { fieldKey } from "../run/values";
import { useKeys } from "../ui/keys";
import { Failure, Pending } from "../ui/states";
import { AlsoSent, Calls } from "./Calls";
import { Decision } from "./Decision";
import { Documents } from "./Documents";
import { Doubts, splitDoubts } from "./Doubts";
import { marksOf } from "./marks";
import { Timeline } from "./Timeline";

/** Where `e` leads, the most urgent first. */
const TO_CORRECT = [
  ".questions [data-answer]",
  '.bill [data-state="doubtful"] input',
  ".bill input",
  '.rows [data-doubtful="true"] .edit',
  ".rows .edit",
];

const hasBill = (run: Run) => run.documents.length > 0 && Object.keys(run.fields).length > 0;

/** While a correction is planned, the run lacks its plan. The last one stays, and so does the focus. */
function useSteady(run: Run, decide: Decide) {
  const [rested, setRested] = useState(run);
  if (run.status !== "running" && run !== rested) setRested(run);
  const isPlanning = decide.variables?.type === "answer" || run.operation === null;
  return run.status === "running" && isPlanning && rested.status !== "running" ? rested : run;
}

function correctFirst() {
  const first = TO_CORRECT.map((each) => document.querySelector<HTMLElement>(each)).find(Boolean);
  first?.focus();
  if (first?.matches(".edit")) first.click();
}

interface Props {
  run: Run;
  view: string;
  onView: (view: string) => void;
  onNext?: () => void;
}

export function Review({ run: live, view, onView, onNext }: Props) {
  const decide = useDecide(live.request_id);
  const run = useSteady(live, decide);
  const correction = useCorrection(run, decide);
  const draft = useDraft(run, decide);
  const [lit, setLit] = useState<string>();
  const layouts = useLayouts();
  const layout = useMemo(() => layouts.data && layoutOf(layouts.data, run), [layouts.data, run]);
  // One process renders everything, so the first page goes before the search for the cells.
  const [isPageShown, setPageShown] = useState(false);
  const cells = useCellBoxes(run, isPageShown);
  const marks = useMemo(() => (layout ? marksOf(run, layout, cells) : []), [run, layout, cells]);
  const pointing = { lit, onLight: setLit };

  function goTo(key: string) {
    flushSync(() => {
      onView("review");
      setLit(key);
    });
    focusEntry(key);
  }
  function correct() {
    if (view !== "request") flushSync(() => onView("review"));
    correctFirst();
  }
  const roles = run.form && layout?.roles;
  useKeys({
    e: canCorrect(run) && correct,
    d: roles && (() => goTo(fieldKey(roles.date))),
    n: roles && (() => goTo(fieldKey(roles.number))),
    l: roles && (() => goTo(fieldKey(roles.lines))),
  });

  useTypingInto(draft, view === "review" || view === "document");

  if (view === "timeline") return <Timeline run={live} layout={layout} />;
  const showsBill = hasBill(run) && view !== "request";
  const asking = draft.isSaving ? run : live;
  const { doubts, rest } = showsBill ? splitDoubts(asking) : { doubts: [], rest: asking };
  return (
    <>
      <div className="review" data-view={view}>
        {run.documents.length > 0 && (
          <Documents
            run={run}
            layout={layout}
            marks={marks}
            draft={draft}
            onChoose={goTo}
            onShown={() => setPageShown(true)}
            {...pointing}
          />
        )}
        <div key={view === "request" ? view : "review"} className="plan scroll">
          <div>
            <Outcome run={live} />
            <Concerns run={rest} decide={decide} />
            {!showsBill ? (
              <Calls run={run} onEdit={correction.begin} {...pointing} />
            ) : layout ? (
              <>
                <Doubts names={doubts} layout={layout} onGoTo={goTo} />
                <Bill run={run} layout={layout} draft={draft} {...pointing} />
                <AlsoSent run={run} onEdit={correction.begin} {...pointing} />
              </>
            ) : (
              <Pending query={layouts} />
            )}
          </div>
        </div>
      </div>
      <footer className="decision">
        <Failure error={decide.error} />
        {canCorrect(run) && correction.draft ? (
          <Editor correction={correction} busy={decide.isPending} />
        ) : (
          <Decision
            run={live}
            decide={decide}
            draft={draft}
            onCorrect={canCorrect(live) && hasValues(run) ? correct : undefined}
            onNext={onNext}
          />
        )}
      </footer>
    </>
  );
}
