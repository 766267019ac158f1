/** A run's values as rows that a person can check, and the pointers that correct them. */

import type { Call, Field, Json, MappingDecision, Question, Run, Source } from "../api/types";
import { sentence } from "../ui/format";

/** What a correction is sent to. */
export interface Target {
  label: string;
  value: Json;
  /** Takes a typed value. */
  pointer: string;
  /** Takes a value picked on the page. Correcting a field also teaches the extractor. */
  field?: string;
  /** The API's own values to choose from. */
  candidates?: MappingDecision["candidates"];
}

export interface Row {
  key: string;
  label: string;
  value: Json;
  origin?: string;
  detail?: string;
  confidence?: number;
  doubtful: boolean;
  /** The field whose box on the page this row belongs to. */
  fieldName?: string;
  target?: Target;
}

const FIELDS = "/@fields";

const escape = (token: string) => token.replaceAll("~", "~0").replaceAll("/", "~1");
const tokens = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));

/** Rows are counted from 1 for people. */
const labelOf = (pointer: string) =>
  tokens(pointer)
    .map((token) => (/^\d+$/.test(token) ? `#${Number(token) + 1}` : token.replace(/^@/, "")))
    .join(" › ")
    .replaceAll(" › #", " #") || "body";

function leaves(value: Json, pointer: string): [string, Json][] {
  const members = value !== null && typeof value === "object" ? Object.entries(value) : [];
  if (!members.length) return [[pointer, value]];
  return members.flatMap(([key, member]) => leaves(member, `${pointer}/${escape(key)}`));
}

function fieldTarget(run: Run, field: string): Target {
  const [name = "", ...cell] = tokens(field);
  let value = run.fields[name]?.value ?? null;
  for (const token of cell) value = (value as Record<string, Json> | null)?.[token] ?? null;
  const pointer = FIELDS + field;
  return { label: sentence(labelOf(field)), value, pointer, field: pointer };
}

function nearest(decisions: Map<string, MappingDecision>, pointer: string) {
  for (let at = pointer; at; at = at.slice(0, at.lastIndexOf("/"))) {
    if (decisions.has(at)) return decisions.get(at);
  }
  return decisions.get("");
}

/** In a chat, calls of earlier turns are over, whatever became of them. */
export function isUnsent(run: Run, call: Call) {
  const current = call.turn === null || call.turn === run.turns.length - 1;
  return call.status === "planned" || (call.status === "failed" && run.resumable && current);
}

/** The rows come from the request itself, so that nothing is sent which was not shown. */
export function callRows(run: Run, call: Call): Row[] {
  const later = `/@calls/${escape(call.name)}`;
  const prefix = call.decisions.some(({ pointer }) => pointer.startsWith(later)) ? later : "";
  const decisions = new Map(call.decisions.map((decision) => [decision.pointer, decision]));
  // Of several lines, only the first carries the choices.
  const column = (pointer: string) => pointer.replace(/\/\d+(?=\/)/g, "/*");
  const offered = new Map(
    call.decisions.flatMap((d) => (d.candidates ? [[column(d.pointer), d.candidates]] : [])),
  );
  const parameters = Object.entries(call.parameters).flatMap(([location, values]) =>
    Object.keys(values).length ? leaves(values, `/@${location}`) : [],
  );
  return [...parameters, ...(call.body === null ? [] : leaves(call.body, ""))].map(
    ([place, value]) => {
      const decision = nearest(decisions, prefix + place);
      const read = decision?.source === "document" || decision?.source === "person";
      const field = read && decision.field ? fieldTarget(run, decision.field) : undefined;
      const editable = decision !== undefined && decision.source !== "reply";
      const label = labelOf(place);
      const candidates = offered.get(column(prefix + place));
      const own = { label, value, pointer: prefix + place, field: field?.field, candidates };
      return {
        key: prefix + place,
        label,
        value,
        origin: decision?.source,
        detail: decision?.rule,
        confidence: decision?.source === "document" ? decision.confidence : undefined,
        doubtful: decision?.uncertain ?? false,
        fieldName: decision?.field ? tokens(decision.field)[0] : undefined,
        target: editable ? (field && decision.verbatim ? field : own) : undefined,
      };
    },
  );
}

export function fieldRows(run: Run): Row[] {
  const flagged = run.findings.flatMap((finding) => finding.fields);
  return Object.entries(run.fields).flatMap(([name, field]) =>
    leaves(field.value, `/${escape(name)}`).map(([pointer, value]) => ({
      key: FIELDS + pointer,
      label: sentence(labelOf(pointer)),
      value,
      origin: field.status === "missing" ? undefined : (field.stage ?? undefined),
      detail: field.note ?? undefined,
      confidence: field.status === "missing" ? undefined : field.confidence,
      doubtful: field.status === "uncertain" || flagged.includes(name),
      fieldName: name,
      target: fieldTarget(run, pointer),
    })),
  );
}

export function questionTarget(run: Run, question: Question): Target {
  const { pointer, reason, value, candidates } = question;
  const isChoice = pointer.startsWith("/@lookup") || pointer.startsWith("/@operation");
  const cause = pointer.startsWith(`${FIELDS}/`) ? pointer.slice(FIELDS.length) : question.field;
  const field = cause && !isChoice ? fieldTarget(run, cause) : undefined;
  if (field && (reason === "missing" || reason === "uncertain")) return field;
  return { label: labelOf(pointer), value, pointer, field: field?.field, candidates };
}

export interface Mark {
  name: string;
  field: Field;
  source: Source;
  target?: Target;
}

/** Where on the pages each field was read. A table is corrected cell by cell, in its rows. */
export function marksOf(run: Run): Mark[] {
  return Object.entries(run.fields).flatMap(([name, field]) => {
    if (!field.source?.bbox) return [];
    const target = Array.isArray(field.value) ? undefined : fieldTarget(run, `/${escape(name)}`);
    return [{ name, field, source: field.source, target }];
  });
}
