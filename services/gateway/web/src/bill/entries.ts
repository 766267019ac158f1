/** A run's fields, codes and records as entries that a person can check and change. */

import type { Wanted } from "../api/review";
import type { Field, Json, Run } from "../api/types";
import { fieldKey, tokens } from "../run/values";
import type { Option } from "../ui/Picker";
import type { Layout, ValueType } from "./layout";
import { t } from "./texts";

export interface Entry {
  /** The pointer of its answer. A new row has an id in place of its index. */
  key: string;
  label: string;
  type: ValueType;
  value: Json;
  options?: Option[];
  /** Its options are an API's, so that a code or an id can also be typed. */
  isListed?: boolean;
  /** The keys that it sets, where it stands for every line. */
  targets?: string[];
  origin?: string;
  confidence?: number;
  note?: string;
  doubtful?: boolean;
  /** The lines that it stands for have different values. */
  isMixed?: boolean;
  /** What is sent while it is empty. */
  fallback?: Json;
}

export type Cells = Record<string, Json>;

function provenance(run: Run, name: string, field: Field | undefined) {
  const isFlagged = run.findings.some((finding) => finding.fields.includes(name));
  if (!field || field.value === null) return { doubtful: isFlagged };
  return {
    origin: field.stage ?? undefined,
    confidence: ["person", "request"].includes(field.stage ?? "") ? undefined : field.confidence,
    note: field.note ?? undefined,
    doubtful: field.status !== "confident" || (isFlagged && !Array.isArray(field.value)),
  };
}

function described(layout: Layout, wanted: Wanted) {
  const options = layout.optionsOf(wanted);
  return {
    label: layout.label(wanted.name),
    type: layout.typeOf(wanted),
    options: options.length ? [...options, { value: null, label: "–" }] : undefined,
  };
}

export function fieldEntry(run: Run, layout: Layout, name: string): Entry {
  const value = run.fields[name]?.value ?? null;
  const decisions = value === null ? run.calls.flatMap((call) => call.decisions) : [];
  const sent = decisions.find(({ concept, scale }) => concept === name && !scale);
  const isAsked = run.questions.some((question) => question.field === fieldPointer(name));
  const read = provenance(run, name, run.fields[name]);
  return {
    key: fieldKey(name),
    value,
    ...described(layout, layout.wanted(name)),
    ...read,
    doubtful: read.doubtful || isAsked,
    ...(sent && { fallback: sent.value, origin: sent.source }),
  };
}

const fieldPointer = (...path: string[]) => fieldKey(...path).replace(fieldKey(), "");

/** Return the rows that are booked: those read, or one for each tax rate. */
export function rowsOf(run: Run, name: string) {
  const summary = run.form?.summary ?? {};
  const rows = name in summary ? summary[name] : run.fields[name]?.value;
  return (Array.isArray(rows) ? rows : []) as Cells[];
}

export const isSummary = (run: Run, name: string) => name in (run.form?.summary ?? {});

export function cellEntries(run: Run, layout: Layout, name: string, row: string): Entry[] {
  const field = run.fields[name];
  const cells = rowsOf(run, name)[Number(row)];
  const read = isSummary(run, name) ? { origin: "derived" } : provenance(run, name, field);
  return layout.wanted(name).fields.map((wanted) => {
    const value = cells?.[wanted.name] ?? null;
    const isTyped =
      !isSummary(run, name) && fieldPointer(row, wanted.name) in (field?.edited ?? {});
    return {
      key: fieldKey(name, row, wanted.name),
      value,
      ...described(layout, wanted),
      ...(value === null ? {} : isTyped ? { origin: "person" } : read),
    };
  });
}

/** Return the codes of the document, and by the key of each row those of its line. */
export function codeEntries(run: Run, layout: Layout) {
  const decisions = new Map(run.calls.flatMap((call) => call.decisions).map((d) => [d.pointer, d]));
  const lines = Object.entries(run.form?.lines ?? {});
  const whole: Entry[] = [];
  const byRow = new Map<string, Entry[]>();
  for (const { name, pattern, values, candidates } of run.form?.codes ?? []) {
    const keys = Object.keys(values);
    const offered = keys.flatMap((key) => decisions.get(key)?.candidates ?? []).concat(candidates);
    const label = layout.label(name);
    const options = offered.length ? offered : undefined;
    const entries = keys.map((key): Entry => {
      const { source: origin, rule: note } = decisions.get(key) ?? {};
      const value = values[key] ?? null;
      return { key, label, type: "text", value, options, isListed: true, origin, note };
    });
    const [first, second] = entries;
    if (first && second) {
      const isSame = entries.every(({ value }) => value === first.value);
      const all = { key: pattern, label: t("{label}, all lines", { label }) };
      whole.push({
        ...first,
        ...all,
        targets: keys,
        ...(!isSame && { value: null, origin: "", isMixed: true }),
      });
    }
    for (const entry of entries) {
      const row = second && lines.find(([line]) => entry.key.startsWith(`${line}/`))?.[1];
      if (row) byRow.set(fieldKey() + row, [...(byRow.get(fieldKey() + row) ?? []), entry]);
      else whole.push({ ...entry, label: second ? inLine(label, entry.key) : label });
    }
  }
  return { whole, byRow };
}

/** Return the label with the line that the pointer lies in, if it lies in one. */
export function inLine(label: string, pointer: string) {
  const row = tokens(pointer).findLast((token) => /^\d+$/.test(token));
  return row ? t("{label}, line {number}", { label, number: Number(row) + 1 }) : label;
}

export function recordEntries(run: Run, layout: Layout) {
  return (run.form?.records ?? []).map(({ name, pointer, field, value, candidates }) => {
    const isIssuer = field === fieldPointer(layout.roles.issuer);
    const label = layout.label(isIssuer ? layout.roles.issuer : name);
    const entry: Entry = {
      key: pointer,
      label: inLine(t("{label} in the books", { label }), field),
      type: "text",
      value,
      options: candidates,
      isListed: true,
      doubtful: value === null,
    };
    return { entry, isIssuer };
  });
}
