/** Reads a typed message as the answer to a run's open question. */

import type { Json, Run } from "../api/types";
import { type Item, itemsOf, OPERATION, operationsOf } from "../questions/items";
import { shown } from "../ui/format";
import type { Option } from "../ui/Picker";

const YES = /^(yes|ja)$/;
const NO = /^(no|nein)$/;
const NUMBER_WORDS = /^(no|nr|number|nummer|id)$/;

type Reading = { kind: "answer"; value: Json } | { kind: "unclear" | "request" };

const plain = (text: string) =>
  text
    .trim()
    .toLowerCase()
    .replace(/[.!]$/, "")
    .replace(/[\s_]+/g, " ");

/** Return the first question that a line of text can answer. */
export function openQuestion(run: Run | undefined, labels: Record<string, string>) {
  if (run?.status !== "needs_input" || run.resumable) return undefined;
  return itemsOf(run, operationsOf(labels)).find(({ question }) => question.type !== "table");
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

/** Return the number of "order no. 1004". Any other word may change its meaning, and so stays. */
function withoutName({ label }: Item, text: string) {
  const [, before = "", number = text] = /^([\p{L}\s.:#]+?)\s*(\d[\d.,]*)$/u.exec(text) ?? [];
  const words = before.toLowerCase().match(/\p{L}+/gu) ?? [];
  const isName = (word: string) =>
    NUMBER_WORDS.test(word) || plain(label).split(" ").includes(word);
  // In ".5" the point belongs to the number.
  return words.every(isName) && !/(^|\s)\.$/.test(before) ? number : text;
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
  const isNumber = type === "number" || type === "integer";
  return { kind: "answer", value: isNumber ? withoutName(item, text.trim()) : text.trim() };
}
