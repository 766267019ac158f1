import {
  createContext,
  type FocusEvent,
  type KeyboardEvent,
  use,
  useId,
  useMemo,
  useState,
} from "react";

import type { Run } from "../api/types";
import { originName } from "../run/Rows";
import { shown } from "../ui/format";
import { Picker } from "../ui/Picker";
import { Failure } from "../ui/states";
import type { Draft, Edit } from "./draft";
import type { Entry } from "./entries";
import { type Layout, written } from "./layout";
import { useParties } from "./queries";
import { t } from "./texts";

export interface Desk {
  run: Run;
  layout: Layout;
  draft: Draft;
  /** The key of the entry or row that is lit on the page. */
  lit?: string;
  onLight: (key?: string) => void;
}

export const DeskContext = createContext<Desk | null>(null);
export const useDesk = () => use(DeskContext) as Desk;

interface Props {
  entry: Entry;
  id?: string;
  /** Its accessible name, where no label points at `id`. */
  name?: string;
  isLocked?: boolean;
  /** What it lights on the page, if it is not printed itself. */
  lights?: string;
}

/** Says how the typed text was understood, or lets the person choose among its readings. */
function Reading({ entry, edit, id }: { entry: Entry; edit: Edit; id: string }) {
  const { draft } = useDesk();
  const texts = edit.readings.map((reading) => written(reading, entry.type));
  return (
    <p id={id} className="reading" onMouseDown={(event) => event.preventDefault()}>
      {texts.length === 0 &&
        (entry.type === "date" ? t("This is no date.") : t("This is no number."))}
      {texts.length === 1 && `= ${texts[0]}`}
      {texts.length > 1 && t("Which is meant?")}
      {texts.length > 1 &&
        edit.readings.map((reading, index) => (
          <button
            key={index}
            type="button"
            onClick={({ currentTarget }) => {
              currentTarget.closest(".value")?.querySelector("input")?.focus();
              draft.choose(entry, reading);
            }}
          >
            {texts[index]}
          </button>
        ))}
    </p>
  );
}

export function Value({ entry, id, name, isLocked, lights = entry.key }: Props) {
  const { run, draft, lit, onLight } = useDesk();
  const [isFocused, setFocused] = useState(false);
  const hint = useId();
  const parties = useParties(run, entry.key);
  const options = useMemo(() => {
    const listed = new Set(parties.data?.map(({ value }) => String(value)));
    const own = entry.options?.filter(({ value }) => !listed.has(String(value)));
    return own && [...own, ...(parties.data ?? [])];
  }, [entry.options, parties.data]);
  const edit = draft.editAt(entry);
  const value = draft.valueOf(entry);
  const settled = value === undefined ? undefined : written(value, entry.type);
  const explains = edit && !options && entry.type !== "text" && settled !== edit.text.trim();
  const isUnlisted =
    edit && value != null && options?.every((option) => shown(option.value) !== shown(value));
  const readOnly = !run.form || isLocked;
  const input = {
    id,
    readOnly,
    "aria-label": name,
    "aria-invalid": value === undefined,
    "aria-describedby": hint,
    "data-key": entry.key,
    placeholder: entry.isMixed ? t("Differs by line") : written(entry.fallback ?? null, entry.type),
    onFocus({ currentTarget }: FocusEvent<HTMLInputElement>) {
      // Returning from a click on a word must not select what it filled in.
      if (draft.active?.key !== entry.key || !edit) currentTarget.select();
      setFocused(true);
      draft.setActive(readOnly || options || entry.isListed ? undefined : entry);
      onLight(lights);
    },
    onBlur({ relatedTarget }: FocusEvent) {
      setFocused(false);
      // A person may zoom, leaf or change the view to find the words for this entry.
      if (relatedTarget && !relatedTarget.closest(".documents, .segments"))
        draft.setActive(undefined);
    },
  };

  function onKeyDown({ key, target }: KeyboardEvent) {
    if (key !== "Escape") return;
    if (edit && !draft.isSaving) return draft.undo(entry);
    (target as HTMLElement).blur();
    draft.setActive(undefined);
  }

  const about = [entry.doubtful && t("Check this."), originName(entry.origin), entry.note];
  return (
    <div
      className={`value ${entry.type}`}
      data-state={edit ? "changed" : entry.doubtful ? "doubtful" : undefined}
      data-origin={entry.origin}
      data-listed={entry.isListed}
      data-lit={lit === entry.key || draft.active?.key === entry.key}
      title={about.filter(Boolean).join(" · ") || undefined}
      // Not on entering: what scrolls under a resting pointer must not take the light from the focus.
      onMouseMove={() => onLight(lights)}
      onKeyDown={onKeyDown}
    >
      {options ? (
        <Picker
          {...input}
          options={options}
          value={value}
          free={entry.isListed}
          onChange={(chosen) => draft.choose(entry, chosen)}
        />
      ) : (
        <input
          {...input}
          autoComplete="off"
          value={edit && (isFocused || settled === undefined) ? edit.text : settled}
          onChange={({ target }) => draft.type(entry, target.value)}
        />
      )}
      {explains && (isFocused || value === undefined) ? (
        <Reading entry={entry} edit={edit} id={hint} />
      ) : (
        <span id={hint} hidden>
          {about.filter(Boolean).join(" ")}
        </span>
      )}
      {isUnlisted && (
        <small role="status">{t("This is not in the list. It is sent as the id or code.")}</small>
      )}
      <Failure error={parties.error} />
    </div>
  );
}
