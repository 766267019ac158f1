import { day } from "../ui/format";
import { type Entry, initialText } from "./answers";
import type { Item } from "./items";

const KEYPADS: Record<string, "decimal" | "numeric"> = { number: "decimal", integer: "numeric" };

interface Props {
  id: string;
  item: Item;
  entry?: Entry;
  onEnter: (entry: Entry) => void;
}

/** The control for a typed answer. */
export function Input({ id, item, entry, onEnter }: Props) {
  const { type } = item.question;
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
