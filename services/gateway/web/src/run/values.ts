/** A run's values as rows that a person can check, and the pointers that correct them. */

import type { Call, Json, MappingDecision, Run } from "../api/types";

/** What a correction is sent to. */
export interface Target {
  label: string;
  value: Json;
  pointer: string;
  /** The API's own values to choose from. */
  candidates?: MappingDecision["candidates"];
}

export interface Row {
  key: string;
  label: string;
  value: Json;
  origin?: string;
  note?: string;
  confidence?: number;
  doubtful: boolean;
  /** The field or cell that it comes from, as `fieldKey` names it. */
  field?: string;
  /** The bill shows it: as it was read, or within a line. */
  isInBill: boolean;
  target?: Target;
}

const FIELDS = "/@fields";

export const escape = (token: string) => token.replaceAll("~", "~0").replaceAll("/", "~1");
export const tokens = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));

/** Return the pointer at which a field, a row or a cell is corrected. */
export const fieldKey = (...path: string[]) => [FIELDS, ...path.map(escape)].join("/");

/** Rows are counted from 1 for people. */
export const labelOf = (pointer: string) =>
  tokens(pointer)
    .map((token) => (/^\d+$/.test(token) ? `#${Number(token) + 1}` : token.replace(/^@/, "")))
    .join(" › ")
    .replaceAll(" › #", " #") || "body";

function leaves(value: Json, pointer: string): [string, Json][] {
  const members = value !== null && typeof value === "object" ? Object.entries(value) : [];
  if (!members.length) return [[pointer, value]];
  return members.flatMap(([key, member]) => leaves(member, `${pointer}/${escape(key)}`));
}

function nearest(decisions: Map<string, MappingDecision>, pointer: string) {
  for (let at = pointer; at; at = at.slice(0, at.lastIndexOf("/"))) {
    if (decisions.has(at)) return decisions.get(at);
  }
  return decisions.get("");
}

function isInBill(run: Run, { field, concept, source, verbatim }: MappingDecision) {
  if (!field) return false;
  const isInLine = concept?.includes(".");
  if (isInLine) return tokens(field).length > 1 || Object.keys(run.form?.summary ?? {}).length > 0;
  return verbatim && (source === "document" || source === "person");
}

/** In a chat, calls of earlier turns are over, whatever became of them. */
export function isUnsent(run: Run, call: Call) {
  const current = call.turn === null || call.turn === run.turns.length - 1;
  const canResend = (run.resumable || run.retryable) && current;
  return call.status === "planned" || (call.status === "failed" && canResend);
}

/** The rows come from the request itself, so that nothing is sent which was not shown. */
export function callRows(run: Run, call: Call, labels: Call["labels"] = {}): Row[] {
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
      const editable = decision !== undefined && decision.source !== "reply";
      const label = labels[place] ?? labelOf(place);
      const candidates = offered.get(column(prefix + place));
      const own = { label, value, pointer: prefix + place, candidates };
      return {
        key: prefix + place,
        label,
        value,
        origin: decision?.source,
        note: decision?.rule,
        confidence: decision?.source === "document" ? decision.confidence : undefined,
        doubtful: decision?.uncertain ?? false,
        field: decision?.field ? FIELDS + decision.field : undefined,
        isInBill: !!decision && isInBill(run, decision),
        target: editable ? own : undefined,
      };
    },
  );
}
