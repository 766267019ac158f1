/** A run's questions as the items of a form. */

import type { Json, Question, Run } from "../api/types";
import { day, decimal, percent, sentence, shown } from "../ui/format";
import { locale } from "../ui/language";
import type { Option } from "../ui/Picker";
import { t } from "./texts";

export const OPERATION = "/@operation";
const FIELDS = "/@fields";
const IGNORE = "@ignore";

export interface Item {
  /** Changes with what is asked, so that no answer is kept for another question. */
  key: string;
  question: Question;
  /** Takes the answer. */
  pointer: string;
  label: string;
  options: Option[];
  /** What the input holds before a person types. */
  initial: Json;
}

/** Return the operations that the session's `labels` name, as options. */
export const operationsOf = (labels: Record<string, string>): Option[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label, detail: value }));

/** Return the operations that are offered, in plain words where there are some, or else all. */
function operationOptions(question: Question, operations: Option[]) {
  const offered = optionsOf(question);
  const named = (each: Option) => operations.find(({ value }) => value === each.value) ?? each;
  return offered.length ? offered.map(named) : operations;
}

export function itemsOf(run: Run, operations: Option[]): Item[] {
  const items = run.questions.map((question) => {
    const { pointer, reason, value } = question;
    const options =
      pointer === OPERATION ? operationOptions(question, operations) : optionsOf(question);
    const isCorrected = !options.length && ["invalid", "ambiguous", "uncertain"].includes(reason);
    return {
      key: JSON.stringify([pointer, value, options]),
      question,
      pointer,
      label: question.label || sentence(pointer.slice(pointer.lastIndexOf("/") + 1)),
      options,
      initial: isCorrected ? value : null,
      ...atField(run, question),
    };
  });
  // Several properties may lack the same field.
  return [...new Map(items.map((item) => [item.pointer, item])).values()];
}

/** Words without a use, and a document of another type, may mean that the operation is wrong. */
export const doubtsOperation = ({ pointer }: Question) =>
  pointer.startsWith("/@unused/words/") || pointer === `${FIELDS}/document_type`;

/**
 * What was misread or not found is answered as the document's field, so that derived values, the
 * reviewer and the duplicate check follow. The API's own codes and units are answered in the call.
 */
function atField(run: Run, { field, reason, type, candidates }: Question): Partial<Item> {
  const [name = "", ...cell] = field?.split("/").slice(1) ?? [];
  const read = run.fields[name];
  if (!read || read.stage === "request") return {};
  const pointer = FIELDS + field;
  const member = (value: Json, key: string) =>
    (value as Record<string, Json> | null)?.[key] ?? null;
  if (reason === "uncertain" && read.status === "uncertain")
    return { pointer, initial: cell.reduce(member, read.value) };
  const isAsPrinted = !candidates.length && ["text", "date", "number"].includes(type);
  const isUnread = reason === "missing" && read.value === null && run.documents.length > 0;
  return isUnread && isAsPrinted && !cell.length ? { pointer } : {};
}

function currencies(): Option[] {
  const names = new Intl.DisplayNames(locale, { type: "currency" });
  return Intl.supportedValuesOf("currency").map((code) => ({
    value: code,
    label: code,
    detail: names.of(code),
  }));
}

function optionsOf({ pointer, type, candidates, field, reason }: Question): Option[] {
  if (field === "/currency" && reason === "missing" && !candidates.length) return currencies();
  if (type === "boolean") {
    return [
      { value: true, label: t("Yes"), detail: "" },
      { value: false, label: t("No"), detail: "" },
    ];
  }
  if (pointer.startsWith("/@unused/data/")) {
    return candidates.map(({ value, label, score }) => ({
      value,
      label: value === IGNORE ? t("It has no place") : label,
      detail: score == null ? "" : percent(score),
    }));
  }
  if (type === "date" || type === "number") {
    const spelled = type === "date" ? day : decimal;
    return candidates.map(({ value }) => ({ value, label: spelled(value), detail: "" }));
  }
  // Of several documents, the first is offered under its own name too.
  const offered = candidates.filter(
    ({ value }) => pointer !== "/@unused/files" || value !== IGNORE,
  );
  return offered.map(({ value, label }) => {
    const code = shown(value);
    const isPlain = type === "choice" || code.startsWith("@") || label.includes(code);
    return { value, label, detail: isPlain ? "" : code };
  });
}
