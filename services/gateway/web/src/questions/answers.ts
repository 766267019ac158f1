/** What a person has entered in the form, and the values that are sent for it. */

import type { Json } from "../api/types";
import { decimal, shown } from "../ui/format";
import { type Item, OPERATION } from "./items";

export type Entry = { chosen: Json } | { typed: string };

export function initialText({ question, initial }: Item) {
  if (initial === null) return "";
  // Only a reading of the document is known to be a number. Other text stays as it was given.
  const isNumber = question.type === "number" && question.reason === "uncertain";
  return isNumber ? decimal(initial, { useGrouping: false }) : shown(initial);
}

/** Return the entry's value, or undefined if it leaves the question open. */
function valueOf(item: Item, entry?: Entry): Json | undefined {
  if (!entry) return undefined;
  if ("chosen" in entry) return entry.chosen;
  const text = entry.typed.trim();
  // The server reads numbers in any spelling, and asks where one is ambiguous.
  return text === initialText(item) ? undefined : text || null;
}

/** Return the answers by pointer. Another operation voids all other questions. */
export function answersOf(items: Item[], entries: Record<string, Entry>): Record<string, Json> {
  const given = items.flatMap((item) => {
    const value = valueOf(item, entries[item.key]);
    return value === undefined ? [] : [[item.pointer, value] as const];
  });
  const operation = given.find(([pointer]) => pointer === OPERATION);
  return Object.fromEntries(operation ? [operation] : given);
}
