import { useEffect, useId, useRef } from "react";

import { written } from "../bill/layout";
import { Button } from "../ui/Button";
import { useKeys } from "../ui/keys";
import { Picker } from "../ui/Picker";
import { t } from "./callTexts";
import { type Correction, readingsOf, typeOf } from "./correction";

export function Editor({ correction, busy }: { correction: Correction; busy: boolean }) {
  const { draft } = correction;
  const input = useRef<HTMLInputElement>(null);
  const id = useId();
  useKeys({ Escape: correction.cancel });
  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [draft?.target]);
  if (!draft) return null;
  const { target, text } = draft;
  const type = typeOf(target);
  const readings = readingsOf(target, text);
  const [reading, other] = readings;
  const isClear = readings.length === 1;
  const unclear = type === "date" ? t("This is no date.") : t("This is no number.");
  return (
    <form
      className="editor"
      onSubmit={(event) => {
        event.preventDefault();
        if (isClear) correction.save(reading ?? null);
      }}
    >
      <p>
        <label htmlFor={id}>{target.label}</label>{" "}
        <span className="muted" aria-live="polite">
          {!isClear && (other ? t("Which is meant?") : unclear)}
          {isClear && reading && type !== "text" ? `= ${written(reading, type)}` : ""}
        </span>
      </p>
      {target.candidates?.length ? (
        <Picker
          ref={input}
          id={id}
          free
          options={target.candidates}
          value={target.value}
          onChange={correction.save}
        />
      ) : (
        <input
          ref={input}
          id={id}
          autoComplete="off"
          value={text}
          onChange={(event) => correction.type(event.target.value)}
        />
      )}
      <Button onClick={correction.cancel}>{t("Cancel")}</Button>
      {other ? (
        readings.map((each, index) => (
          <Button key={index} disabled={busy} onClick={() => correction.save(each)}>
            {written(each, type)}
          </Button>
        ))
      ) : (
        <Button type="submit" tone="primary" disabled={busy || !isClear}>
          {t("Save")}
        </Button>
      )}
    </form>
  );
}
