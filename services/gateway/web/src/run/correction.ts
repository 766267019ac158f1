/** The correction of one value of a call. A document's values are corrected in the bill. */

import { useRef } from "react";

import { useRunDraft } from "../api/drafts";
import type { Decide } from "../api/runs";
import type { Json, Run } from "../api/types";
import { written } from "../bill/layout";
import { readTyped } from "../bill/typing";
import type { Target } from "./values";

const ISO_DATE = /^\d{4}-\d\d-\d\d$/;

/** A value keeps the type that it has. */
export function typeOf({ value }: Target): "number" | "date" | "text" {
  if (typeof value === "number") return "number";
  return typeof value === "string" && ISO_DATE.test(value) ? "date" : "text";
}

/** Return what the text can mean: none, one or two values. */
export function readingsOf(target: Target, text: string): Json[] {
  const [typed, type] = [text.trim(), typeOf(target)];
  if (!typed) return [null];
  if (typeof target.value === "boolean" && /^(true|false)$/.test(typed)) return [typed === "true"];
  // Digits alone go as they are, since a long id would not survive as a number.
  if (type === "text" || (type === "number" && /^\d{16,}$/.test(typed))) return [typed];
  return readTyped(typed, type).map((reading) => (type === "date" ? reading : Number(reading)));
}

export function useCorrection(run: Run, decide: Decide) {
  const [draft, setDraft] = useRunDraft<{ target: Target; text: string } | null>(
    run,
    "value",
    null,
    Boolean,
  );
  const opener = useRef<Element>(null);

  function cancel() {
    if (opener.current instanceof HTMLElement) opener.current.focus();
    setDraft(null);
  }
  return {
    draft,
    cancel,
    begin(target: Target) {
      decide.reset();
      opener.current = document.activeElement;
      setDraft({ target, text: written(target.value, typeOf(target)) });
    },
    type(text: string) {
      if (draft) setDraft({ ...draft, text });
    },
    save(value: Json) {
      if (!draft) return;
      const values = { [draft.target.pointer]: value };
      decide.mutate({ type: "answer", values }, { onSuccess: cancel });
    },
  };
}

export type Correction = ReturnType<typeof useCorrection>;
