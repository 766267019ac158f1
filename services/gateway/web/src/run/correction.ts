import { useState } from "react";

import type { Decide } from "../api/runs";
import type { Box, Json, Source, Word } from "../api/types";
import { shown } from "../ui/format";
import type { Target } from "./values";

/** Neighbouring words on one page. */
export interface Picked {
  document: number;
  page: number;
  words: Word[];
}

interface Draft {
  target: Target;
  text: string;
  picked?: Picked;
}

const PLAIN_NUMBER = /^-?\d{1,13}(\.\d{1,2})?$/;
const NEIGHBOUR_GAP_IN_LINES = 1.2;

const textOf = (words: Word[]) => words.map((word) => word.text).join(" ");

function around(words: Word[]): Box {
  const side = (index: 0 | 1 | 2 | 3) => words.map((word) => word.bbox[index]);
  return [Math.min(...side(0)), Math.min(...side(1)), Math.max(...side(2)), Math.max(...side(3))];
}

function adjoins(words: Word[], { bbox: [left, top, right, bottom] }: Word) {
  const box = around(words);
  const middle = (top + bottom) / 2;
  const gap = Math.max(left - box[2], box[0] - right);
  return middle > box[1] && middle < box[3] && gap < (bottom - top) * NEIGHBOUR_GAP_IN_LINES;
}

/** A click on a picked word drops it, on a neighbour adds it, and elsewhere starts anew. */
function withWord(words: Word[], word: Word) {
  if (words.includes(word)) return words.filter((each) => each !== word);
  if (!words.length || !adjoins(words, word)) return [word];
  return [...words, word].sort((one, other) => one.bbox[0] - other.bbox[0]);
}

/** A value may be trimmed after picking; one that was typed over no longer comes from there. */
function sourceOf({ picked, text }: Draft): Source | undefined {
  if (!picked || !text.trim() || !textOf(picked.words).includes(text.trim())) return undefined;
  const { document, page, words } = picked;
  return { document, page, text: textOf(words), bbox: around(words) };
}

/** A number or a boolean keeps its type. Any spelling open to doubt is left to the server. */
function valueOf({ target, text }: Draft): Json {
  const typed = text.trim();
  if (typeof target.value === "number" && PLAIN_NUMBER.test(typed)) return Number(typed);
  if (typeof target.value === "boolean" && /^(true|false)$/.test(typed)) return typed === "true";
  return typed || null;
}

export function useCorrection(decide: Decide) {
  const [draft, setDraft] = useState<Draft | null>(null);
  const cancel = () => setDraft(null);
  return {
    draft,
    cancel,
    begin(target: Target) {
      decide.reset();
      setDraft({ target, text: target.value === null ? "" : shown(target.value) });
    },
    type(text: string) {
      if (draft) setDraft({ ...draft, text });
    },
    pick(document: number, page: number, word: Word) {
      if (!draft) return;
      const here = draft.picked?.document === document && draft.picked.page === page;
      const words = withWord(here && draft.picked ? draft.picked.words : [], word);
      setDraft({ ...draft, text: textOf(words), picked: { document, page, words } });
    },
    save() {
      if (!draft) return;
      const source = sourceOf(draft);
      const pointer = (source && draft.target.field) ?? draft.target.pointer;
      const values = { [pointer]: valueOf(draft) };
      const sources = source ? { [pointer]: source } : {};
      decide.mutate({ type: "answer", values, sources }, { onSuccess: cancel });
    },
  };
}

export type Correction = ReturnType<typeof useCorrection>;
