import "../styles/picker.css";

import { type ComponentProps, type KeyboardEvent, useId, useMemo, useState } from "react";

import type { Json } from "../api/types";
import { shown } from "./format";
import { translator } from "./language";

const MAX_SHOWN = 50;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const t = translator({
  Matches: "Treffer",
  "No match": "Kein Treffer",
  "Use “{text}”": "„{text}“ verwenden",
  "{count} more. Type to narrow the list.": "{count} weitere. Zum Eingrenzen weitertippen.",
});

export interface Option {
  value: Json;
  label: string;
  /** Searched and shown in place of the value, such as a VAT id. */
  detail?: string;
}

type Props = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  options: readonly Option[];
  value: Json | undefined;
  onChange: (value: Json) => void;
  /** Also offer the typed text itself, for a list that may be incomplete. */
  free?: boolean;
};

const folded = (text: string) =>
  text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ß", "ss");

function detailOf({ value, label, detail }: Option) {
  const code = value === null ? "" : shown(value);
  return detail ?? (code.startsWith("@") || label.includes(code) ? "" : code);
}

/** Return the options that have every word of the query. Exact ones come first, then prefixes. */
function matching(index: { option: Option; keys: string[] }[], query: string) {
  const wanted = folded(query).trim();
  const words = wanted.split(/\s+/);
  const rank = (keys: string[]) =>
    keys.includes(wanted) ? 0 : keys.some((key) => key.startsWith(wanted)) ? 1 : 2;
  const found = index.filter(({ keys }) => words.every((w) => keys.some((k) => k.includes(w))));
  if (wanted) found.sort((one, other) => rank(one.keys) - rank(other.keys));
  return found.map(({ option }) => option);
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** A searchable list, also of thousands of records. Name it with `id` or `aria-label`. */
export function Picker({ options, value, onChange, free, ...input }: Props) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const [query, setQuery] = useState<string>();
  const [active, setActive] = useState(-1);
  const index = useMemo(
    () =>
      (isOpen ? options : []).map((option) => ({
        option,
        keys: [option.label, detailOf(option), shown(option.value)].map(folded),
      })),
    [options, isOpen],
  );
  const found = useMemo(() => matching(index, query ?? ""), [index, query]);
  const text = query?.trim();
  const offered = found.slice(0, MAX_SHOWN);
  if (free && text && !found.some((option) => shown(option.value) === text))
    offered.push({ value: text, label: t("Use “{text}”", { text }), detail: "" });

  const code = value == null ? "" : shown(value);
  const chosen = options.find(
    (option) => (option.value === null ? "" : shown(option.value)) === code,
  );
  const resting = chosen
    ? [shown(chosen.label), detailOf(chosen)].filter(Boolean).join(" · ")
    : code;

  function close(option?: Option) {
    setOpen(false);
    setQuery(undefined);
    setActive(-1);
    if (option) onChange(option.value);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (input.readOnly) return;
    if (step) {
      setOpen(true);
      setActive(Math.max(0, Math.min(active + step, offered.length - 1)));
    } else if (!isOpen || !["Enter", "Escape", "Tab"].includes(event.key)) return;
    else close(event.key === "Escape" ? undefined : offered[active]);
    if (event.key === "Tab") return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div className="picker">
      <input
        title={resting}
        {...input}
        role="combobox"
        autoComplete="off"
        aria-autocomplete="list"
        aria-expanded={isOpen}
        aria-controls={isOpen ? id : undefined}
        aria-activedescendant={isOpen && offered[active] ? `${id}-${active}` : undefined}
        value={query ?? resting}
        onChange={({ target }) => {
          setQuery(target.value);
          setOpen(true);
          setActive(target.value.trim() ? 0 : -1);
        }}
        onClick={({ currentTarget }) => {
          if (!isOpen) currentTarget.select();
          setOpen(!input.readOnly);
        }}
        onBlur={(event) => {
          close();
          input.onBlur?.(event);
        }}
        onKeyDown={onKeyDown}
      />
      {isOpen && (
        // The input keeps the focus.
        <div className="options" ref={reveal} onMouseDown={(event) => event.preventDefault()}>
          <ul id={id} role="listbox" aria-label={t("Matches")}>
            {offered.map((option, at) => (
              <li
                key={at}
                id={`${id}-${at}`}
                ref={at === active ? reveal : undefined}
                role="option"
                aria-selected={at === active}
                onClick={(event) => {
                  event.preventDefault(); // A label around it would open the list again.
                  close(option);
                }}
              >
                {shown(option.label)} <small>{detailOf(option)}</small>
              </li>
            ))}
          </ul>
          {!offered.length && <p role="status">{t("No match")}</p>}
          {found.length > MAX_SHOWN && (
            <p>
              {t("{count} more. Type to narrow the list.", { count: found.length - MAX_SHOWN })}
            </p>
          )}
        </div>
      )}
    </div>
  );
}
