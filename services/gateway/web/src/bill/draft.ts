/** The changes to a bill that are not saved yet. They are sent together, as one answer. */

import { useState } from "react";

import { useRunDraft } from "../api/drafts";
import type { Decide } from "../api/runs";
import type { Json, Run, Source, Word } from "../api/types";
import { fieldKey, tokens } from "../run/values";
import { type Entry, rowsOf } from "./entries";
import { written } from "./layout";
import { type Picked, sourceOf, textOf, withWord } from "./picking";
import { exactly, readTyped } from "./typing";

const ROW = "@row";

export interface Edit {
  text: string;
  /** What the text can mean. It can be saved only if there is one. */
  readings: Json[];
  isNumber?: boolean;
  picked?: Picked;
}

interface State {
  edits: Record<string, Edit>;
  /** By table, where rows were added or removed: the old index or a new id of each row. */
  order: Record<string, string[]>;
  /** The edits that were sent, and the revision that they were made on. */
  sent?: { edits: Record<string, Edit>; revision: number };
}

const EMPTY: State = { edits: {}, order: {} };
/** Rows that were added before a reload keep their ids. */
let added = Date.now();

const hasChanges = ({ edits, order }: State) =>
  Object.keys(edits).length + Object.keys(order).length > 0;

function editOf({ type }: Entry, text: string, picked?: Picked): Edit {
  const trimmed = text.trim();
  if (!trimmed || type === "text") return { text, readings: [trimmed || null], picked };
  const isNumber = type !== "date";
  const readings = readTyped(text, isNumber ? "number" : "date", !!picked);
  return { text, readings, isNumber, picked };
}

const sendable = ({ readings: [value = null], isNumber }: Edit) =>
  isNumber ? exactly(value as string) : value;

const without = <T>(record: Record<string, T>, drops: (key: string, value: T) => boolean) =>
  Object.fromEntries(Object.entries(record).filter(([key, value]) => !drops(key, value)));

function rowIds(run: Run, { order }: State, table: string) {
  const known = rowsOf(run, table).map((_, index) => String(index));
  return order[table]?.filter((id) => !(Number(id) >= known.length)) ?? known;
}

/** A table is sent whole, so that sending it twice cannot remove or add a second row. */
function answerOf(run: Run, state: State) {
  const values: Record<string, Json> = {};
  const sources: Record<string, Source> = {};
  const take = (edit: Edit, pointer: string) => {
    const source = sourceOf(edit.picked, edit.text);
    if (source) sources[pointer] = source;
    return sendable(edit);
  };
  const tables = new Set(Object.keys(state.order));
  for (const [key, edit] of Object.entries(state.edits)) {
    const [, table = "", row] = tokens(key);
    if (row && key.startsWith(fieldKey(table))) tables.add(table);
    else values[key] = take(edit, key);
  }
  for (const table of tables) {
    const columns = run.form?.fields.find(({ name }) => name === table)?.fields ?? [];
    const rows = rowIds(run, state, table).map((id, index) => {
      const old = rowsOf(run, table)[Number(id)];
      const row: Record<string, Json> = old ? { ...old, [ROW]: Number(id) } : {};
      for (const { name } of columns) {
        const edit = state.edits[fieldKey(table, id, name)];
        if (edit) row[name] = take(edit, fieldKey(table, String(index), name));
      }
      return row;
    });
    values[fieldKey(table)] = rows.filter((row) => Object.keys(row).length);
    // Lines by tax rate include the charges.
    const summary = run.form?.summary ?? {};
    for (const other of table in summary ? Object.keys(summary) : []) {
      if (run.fields[other]?.value) values[fieldKey(other)] ??= null;
    }
  }
  return { values, sources };
}

/** Focus the input of an entry, or the first of a row or a table, also in a closed fold. */
export function focusEntry(key: string) {
  const own = CSS.escape(key);
  const input = document.querySelector<HTMLElement>(`[data-key="${own}"], [data-key^="${own}/"]`);
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
}

export function useDraft(run: Run, decide: Decide) {
  const [state, setState] = useRunDraft(run, "bill", EMPTY, (now) => hasChanges(now) && !now.sent);
  const [active, setActive] = useState<Entry>();
  const { edits, order, sent } = run.form ? state : EMPTY;
  if (state.sent && run.revision > state.sent.revision) {
    // What was typed while the run was planned again stays.
    const saved = state.sent.edits;
    setState({ edits: without(state.edits, (key, edit) => saved[key] === edit), order: {} });
  }

  function put(entry: Entry, edit?: Edit) {
    const keys = entry.targets ?? [entry.key];
    setState((now) => {
      const rest = without(now.edits, (key) => keys.includes(key));
      return {
        ...now,
        edits: { ...rest, ...Object.fromEntries(edit ? keys.map((k) => [k, edit]) : []) },
      };
    });
  }
  const arrange = (table: string, ids: string[], rest = edits) =>
    setState({ ...state, edits: rest, order: { ...order, [table]: ids } });

  /** Of an entry for every line: the edit that all of them share. */
  function editAt({ key, targets = [key] }: Entry) {
    const [first, ...others] = targets.map((each) => edits[each]);
    return others.every((edit) => edit === first) ? first : undefined;
  }

  return {
    /** The entry that a click on a word fills. */
    active: run.form && active,
    setActive,
    editAt,
    isDirty: hasChanges({ edits, order }),
    isSaving: !!sent,
    /** Rows that are being renumbered take no edits. */
    isLocked: (table: string) => !!sent && table in order,
    rows: (table: string) => rowIds(run, { edits, order }, table),
    /** Return the entry's value as it stands, or undefined while it is unclear. */
    valueOf(entry: Entry) {
      const isMixed = entry.targets?.some((key) => key in edits);
      const { readings = [isMixed ? null : entry.value] } = editAt(entry) ?? {};
      return readings.length === 1 ? readings[0] : undefined;
    },
    type(entry: Entry, text: string) {
      const picked = editAt(entry)?.picked;
      const kept = sourceOf(picked, text) && picked;
      const isAsBefore = !kept && !sent && text === written(entry.value, entry.type);
      put(entry, isAsBefore ? undefined : editOf(entry, text, kept));
    },
    choose(entry: Entry, value: Json) {
      const edit = editAt(entry);
      const isNumber = entry.type === "number" || entry.type === "amount";
      const isReading = edit?.picked && edit.readings.includes(value);
      const chosen = isReading ? edit : { text: written(value, entry.type), isNumber };
      put(entry, { ...chosen, readings: [value] });
    },
    pick(document: number, page: number, word: Word) {
      if (!active) return;
      const picked = withWord(editAt(active)?.picked, document, page, word);
      put(active, editOf(active, textOf(picked.words), picked));
      focusEntry(active.key);
    },
    undo: (entry: Entry) => put(entry),
    addRow(table: string) {
      const id = `new${++added}`;
      arrange(table, [...rowIds(run, state, table), id]);
      return id;
    },
    removeRow(table: string, id: string, codes: Entry[]) {
      const isOwn = (key: string) =>
        key.startsWith(`${fieldKey(table, id)}/`) || codes.some((code) => code.key === key);
      const ids = rowIds(run, state, table).filter((each) => each !== id);
      arrange(table, ids, without(edits, isOwn));
      setActive(undefined);
    },
    discard() {
      setState(EMPTY);
      setActive(undefined);
    },
    /** Send the changes, with `more` answers. An unclear entry gets the focus instead. */
    save(more: Record<string, Json> = {}) {
      const unclear = Object.keys(edits).find((key) => edits[key]?.readings.length !== 1);
      if (unclear) return focusEntry(unclear);
      if (sent || decide.isPending) return;
      const { values, sources } = answerOf(run, state);
      setState({ ...state, sent: { edits, revision: run.revision } });
      decide.mutate(
        { type: "answer", values: { ...values, ...more }, sources },
        { onError: () => setState((now) => ({ ...now, sent: undefined })) },
      );
    },
  };
}

export type Draft = ReturnType<typeof useDraft>;
