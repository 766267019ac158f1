import { type Decide, isWaiting } from "../api/runs";
import { useSession } from "../api/session";
import type { Question, Run } from "../api/types";
import { Button } from "../ui/Button";
import { sentence, shown } from "../ui/format";
import { Notice } from "../ui/states";
import { questionTarget, type Target } from "./values";

const MAX_OFFERED = 12;

interface Props {
  run: Run;
  decide: Decide;
  onEdit: (target: Target) => void;
}

function Asked({ question, run, decide, onEdit }: Props & { question: Question }) {
  const { pointer } = question;
  const usable = [...new Set(Object.values(useSession().apis).flat())];
  const unrouted = pointer === "/@operation" && !question.candidates.length;
  const candidates =
    unrouted && usable.length <= MAX_OFFERED
      ? usable.map((name) => ({ label: name, value: name }))
      : question.candidates;
  return (
    <Notice tone="warn">
      <p>{question.message}</p>
      <div className="choices">
        {candidates.map(({ label, value }, index) => (
          <Button
            key={index}
            disabled={decide.isPending}
            onClick={() => decide.mutate({ type: "answer", values: { [pointer]: value } })}
          >
            {label}
            {shown(value) !== label && !shown(value).startsWith("@") && (
              <code className="muted">{shown(value)}</code>
            )}
          </Button>
        ))}
        <Button onClick={() => onEdit(questionTarget(run, question))}>
          {candidates.length ? "Something else…" : "Answer…"}
        </Button>
      </div>
    </Notice>
  );
}

/** The reviewer's findings and the run's open questions. */
export function Concerns(props: Props) {
  const { findings, questions } = props.run;
  return (
    <>
      {findings.map(({ check, message }, index) => (
        <Notice key={index} tone="bad">
          <strong>Reviewer: {sentence(check)}</strong>
          <p>{message}</p>
        </Notice>
      ))}
      {isWaiting(props.run) &&
        questions.map((question, index) => <Asked key={index} question={question} {...props} />)}
    </>
  );
}
