import { Pencil } from "lucide-react";
import { useState } from "react";

import type { Json } from "../api/types";
import { Button } from "../ui/Button";
import { amount, day, decimal, percent, shown } from "../ui/format";
import { t } from "./callTexts";
import type { Row, Target } from "./values";

const FIRST_ROWS = 80;

interface Props {
  rows: Row[];
  /** How many to show at first. Doubtful rows are always shown. */
  first?: number;
  /** With dates and sums as a bill shows them, not as they are sent. */
  plain?: boolean;
  /** The field that is lit on the page. */
  lit?: string;
  onLight?: (field?: string) => void;
  onEdit?: (target: Target) => void;
}

const ORIGINS: Record<string, string> = {
  document: t("document"),
  einvoice: t("e-invoice"),
  learned: t("learned"),
  layout: t("read"),
  ocr: t("scan"),
  model: t("model"),
  intent: t("request"),
  request: t("request"),
  person: t("person"),
  spec: t("default"),
  profile: t("profile"),
  lookup: t("look-up"),
  derived: t("derived"),
  reply: t("reply"),
};

export const originName = (origin = "") => ORIGINS[origin] ?? origin;

type Sourced = Partial<Pick<Row, "origin" | "note" | "confidence" | "doubtful">>;

export function Provenance({ of: value }: { of: Sourced }) {
  return (
    <span className="provenance" title={value.note} data-doubtful={value.doubtful}>
      {originName(value.origin)}
      {value.confidence !== undefined && (
        <b title={t("Confidence")}>{percent(Math.floor(value.confidence * 100 + 1e-6) / 100)}</b>
      )}
      {value.doubtful && <em>{t("check")}</em>}
    </span>
  );
}

/** A whole number may be an id, so it is not grouped. A text is sent as it is spelled. */
const written = (value: Json) =>
  typeof value === "number" ? decimal(value, { useGrouping: false }) : shown(value);

function readable(value: Json) {
  if (typeof value !== "number") return day(value);
  return Number.isInteger(value) ? written(value) : amount(value);
}

export function Rows({ rows, first = FIRST_ROWS, plain, lit, onLight, onEdit }: Props) {
  const [all, setAll] = useState(false);
  const textOf = plain ? readable : written;
  const visible = all ? rows : rows.filter((row, index) => index < first || row.doubtful);
  return (
    <>
      <ul className="rows" onMouseLeave={() => onLight?.()}>
        {visible.map((row) => (
          <li
            key={row.key}
            data-doubtful={row.doubtful}
            data-lit={lit !== undefined && lit === row.field}
            onMouseEnter={() => onLight?.(row.field)}
            onFocus={() => onLight?.(row.field)}
          >
            <span className="label">{row.label}</span>
            <span className="value">
              {row.value === null ? <span className="muted">{t("none")}</span> : textOf(row.value)}
            </span>
            <Provenance of={row} />
            {onEdit && row.target && (
              <button
                type="button"
                className="edit"
                aria-label={t("Correct {label}", { label: row.label })}
                onClick={() => onEdit(row.target as Target)}
              >
                <Pencil />
              </button>
            )}
          </li>
        ))}
      </ul>
      {visible.length < rows.length && (
        <Button tone="quiet" className="more" onClick={() => setAll(true)}>
          {t("Show all {count} values", { count: rows.length })}
        </Button>
      )}
    </>
  );
}
