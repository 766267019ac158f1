import { useId } from "react";

import type { Decide } from "../api/runs";
import type { Run } from "../api/types";
import { shown } from "../ui/format";
import type { Option } from "../ui/Picker";
import type { Entry } from "./answers";
import { Comparison } from "./Comparison";
import { DecisionButton } from "./DecisionButton";
import { Input } from "./Input";
import type { Item } from "./items";
import { t } from "./texts";

const MAX_RADIOS = 6;
const MAX_BUTTONS = 12;

interface Props {
  run: Run;
  item: Item;
  entry?: Entry;
  onEnter: (entry: Entry) => void;
  /** Given for a run's only question, which one click then answers. */
  decide?: Decide;
}

export const isOneClick = (item: Item) =>
  item.options.length > 0 && item.options.length <= MAX_BUTTONS;

const isFree = ({ question }: Item) => !["choice", "boolean"].includes(question.type);

function OptionText({ option }: { option: Option }) {
  return (
    <span>
      {shown(option.label)} {option.detail && <small>{option.detail}</small>}
    </span>
  );
}

function Options({ item, entry, onEnter, decide }: Props) {
  const name = useId();
  return (
    <div className="choices">
      {item.options.map((option, index) =>
        decide ? (
          <DecisionButton
            key={index}
            data-answer
            decide={decide}
            onClick={() => onEnter({ chosen: option.value })}
          >
            <OptionText option={option} />
          </DecisionButton>
        ) : (
          <label key={index} className="button">
            <input
              type="radio"
              name={name}
              data-answer
              checked={!!entry && "chosen" in entry && shown(entry.chosen) === shown(option.value)}
              onChange={() => onEnter({ chosen: option.value })}
            />
            <OptionText option={option} />
          </label>
        ),
      )}
    </div>
  );
}

/** One question: its label, why it is asked, and the control that answers it. */
export function Field(props: Props) {
  const { item, decide } = props;
  const { question, options } = item;
  const id = useId();
  const isKey = question.pointer.startsWith("/@unused/data/") && question.value !== null;
  const label = isKey ? `${item.label}: ${shown(question.value)}` : shown(item.label);
  // Beside an empty input, "X is missing" says nothing new.
  const isMerelyMissing =
    question.reason === "missing" && !/^\/@(fields|operation)/.test(question.pointer);
  const why = (
    <p id={`${id}-why`} className="muted" hidden={isMerelyMissing}>
      {shown(question.message)}
    </p>
  );
  const input = (list?: Option[]) => <Input {...props} id={id} list={list} />;

  if (question.type === "table" && item.pointer.startsWith("/@fields/")) {
    return (
      <div className="question">
        <strong>{label}</strong>
        {why}
      </div>
    );
  }
  if (options.length && (decide || options.length <= MAX_RADIOS)) {
    return (
      <fieldset className="question" aria-describedby={`${id}-why`}>
        <legend>{label}</legend>
        {why}
        {!!question.compared?.length && <Comparison documents={question.compared} />}
        <Options {...props} />
        {isFree(item) && (
          <div className="other">
            <label htmlFor={id}>{t("Something else")}</label>
            {input()}
          </div>
        )}
      </fieldset>
    );
  }
  return (
    <div className="question">
      <label htmlFor={id}>{label}</label>
      {why}
      {input(options.length ? options : undefined)}
    </div>
  );
}
