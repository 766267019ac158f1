import { type Entry, initialText } from "./answers";
import type { Item } from "./items";

interface Props {
  id: string;
  item: Item;
  entry?: Entry;
  onEnter: (entry: Entry) => void;
}

/** The control for a typed answer. */
export function Input({ id, item, entry, onEnter }: Props) {
  const { type } = item.question;
  return (
    <input
      id={id}
      data-answer={type}
      type={type === "date" ? "date" : "text"}
      max={type === "date" ? "9999-12-31" : undefined}
      inputMode={type === "number" ? "decimal" : undefined}
      autoComplete="off"
      aria-describedby={`${id}-why`}
      value={entry ? ("typed" in entry ? entry.typed : "") : initialText(item)}
      onChange={({ target }) => onEnter({ typed: target.value })}
    />
  );
}
