/** Reads a typed message as the answer to a run's open question. */

import type { Json, Run } from "../api/types";
import { type Item, itemsOf, OPERATION } from "../questions/items";
import { shown } from "../ui/format";
import type { Option } from "../ui/Picker";

const YES = /^(yes|ja)$/;
const NO = /^(no|nein)$/;

type Reading = { kind: "answer"; value: Json } | { kind: "unclear" | "request" };

const plain = (text: string) =>
  text
    .trim()
    .toLowerCase()
    .replace(/[.!]$/, "")
    .replace(/[\s_]+/g, " ");

/** Return the first question that a line of text can answer. */
export function openQuestion(run: Run | undefined, operations: string[]) {
  if (run?.status !== "needs_input" || run.resumable) return undefined;
  const options = operations.map((name) => ({ value: name, label: name }));
  return itemsOf(run, options).find(({ question }) => question.type !== "table");
}

/** Return the one option that is named. Words may be a part of its label, but no number may. */
function optionFor({ options, question }: Item, typed: string) {
  const names = ({ label, value }: Option) => [label, shown(value)].map(plain);
  const exact = options.filter((each) => names(each).includes(typed));
  const isWords = /\p{L}{3}/u.test(typed) && question.pointer !== OPERATION;
  const partly = options.filter(
    (each) => isWords && ` ${plain(each.label)} `.includes(` ${typed} `),
  );
  const found = exact.length ? exact : partly;
  return found.length === 1 ? found[0] : undefined;
}

/**
 * Return the value that the text gives. It is `unclear` if the question takes only its own choices,
 * and a `request` if it puts in other words what Alfred did not understand.
 */
export function readAnswer(item: Item, text: string): Reading {
  const { type, reason } = item.question;
  const typed = plain(text);
  const chosen = optionFor(item, typed);
  if (chosen) return { kind: "answer", value: chosen.value };
  if (item.pointer === OPERATION) return { kind: "request" };
  const isVerdict = reason === "uncertain" && (YES.test(typed) || NO.test(typed));
  if (isVerdict && YES.test(typed) && item.initial !== null)
    return { kind: "answer", value: item.initial };
  if (isVerdict || type === "choice" || type === "boolean") return { kind: "unclear" };
  return { kind: "answer", value: text.trim() };
}
