import type { Run } from "../api/types";
import { useParties } from "../bill/queries";
import { day } from "../ui/format";
import { type Option, Picker } from "../ui/Picker";
import { type Entry, initialText } from "./answers";
import type { Item } from "./items";
import { t } from "./texts";

const KEYPADS: Record<string, "decimal" | "numeric"> = { number: "decimal", integer: "numeric" };

interface Props {
  id: string;
  run: Run;
  item: Item;
  /** To search in. A look-up has the API's own records. */
  list?: Option[];
  entry?: Entry;
  onEnter: (entry: Entry) => void;
}

/** The control for an answer that is typed, or searched for in a list. */
export function Input({ id, run, item, list, entry, onEnter }: Props) {
  const { type } = item.question;
  const parties = useParties(run, item.pointer);
  const options = list ?? parties.data;
  if (options) {
    return (
      <Picker
        id={id}
        data-answer
        aria-describedby={`${id}-why`}
        placeholder={t("Search or choose")}
        options={options}
        free={!!list && type !== "choice"}
        value={entry && "chosen" in entry ? entry.chosen : undefined}
        onChange={(chosen) => onEnter({ chosen })}
      />
    );
  }
  const text = entry ? ("typed" in entry ? entry.typed : "") : initialText(item);
  return (
    <p className="typed">
      <input
        id={id}
        data-answer={type}
        type={type === "date" ? "date" : "text"}
        max={type === "date" ? "9999-12-31" : undefined}
        inputMode={KEYPADS[type]}
        autoComplete="off"
        aria-describedby={`${id}-why`}
        value={text}
        onChange={({ target }) => onEnter({ typed: target.value })}
      />
      {/* 04/05 does not say which is the month, and that may be the very question. */}
      {type === "date" && day(text) !== text && <span className="muted">{day(text)}</span>}
    </p>
  );
}
