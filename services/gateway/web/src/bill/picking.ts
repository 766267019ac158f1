/** Builds a value from the words that a person clicks on a page. */

import type { Box, Source, Word } from "../api/types";

/** Neighbouring words on one page. */
export interface Picked {
  document: number;
  page: number;
  words: Word[];
}

const NEIGHBOUR_GAP_IN_LINES = 1.2;

export const textOf = (words: Word[]) => words.map((word) => word.text).join(" ");

function around(words: Word[]): Box {
  const side = (index: 0 | 1 | 2 | 3) => words.map((word) => word.bbox[index]);
  return [Math.min(...side(0)), Math.min(...side(1)), Math.max(...side(2)), Math.max(...side(3))];
}

/** Whether the word is next in reading order, and near. That holds however the page lies. */
function adjoins(one: Word, other: Word) {
  const [[left, top, right, bottom], box] = [one.bbox, other.bbox];
  const gap = Math.max(left - box[2], box[0] - right, top - box[3], box[1] - bottom);
  const height = Math.max(
    Math.min(right - left, bottom - top),
    Math.min(box[2] - box[0], box[3] - box[1]),
  );
  return Math.abs(one.index - other.index) === 1 && gap < height * NEIGHBOUR_GAP_IN_LINES;
}

/** A click on a picked word drops it, on a neighbour adds it, and elsewhere starts anew. */
export function withWord(before: Picked | undefined, document: number, page: number, word: Word) {
  const words = before?.document === document && before.page === page ? before.words : [];
  const picked = (chosen: Word[]): Picked => ({ document, page, words: chosen });
  if (words.includes(word)) return picked(words.filter((each) => each !== word));
  if (!words.some((each) => adjoins(each, word))) return picked([word]);
  return picked([...words, word].sort((one, other) => one.index - other.index));
}

/** A value may be trimmed after picking; one that was typed over no longer comes from there. */
export function sourceOf(picked: Picked | undefined, text: string): Source | undefined {
  if (!picked || !text.trim() || !textOf(picked.words).includes(text.trim())) return undefined;
  const { document, page, words } = picked;
  return { document, page, text: textOf(words), bbox: around(words) };
}
