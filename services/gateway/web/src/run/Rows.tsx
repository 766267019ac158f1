import { Pencil } from "lucide-react";
import { useState } from "react";

import { Button } from "../ui/Button";
import { shown } from "../ui/format";
import type { Row, Target } from "./values";

const FIRST_ROWS = 80;

interface Props {
  rows: Row[];
  /** How many to show at first. Doubtful rows are always shown. */
  first?: number;
  /** The field that is lit on the page. */
  lit?: string;
  onLight?: (fieldName?: string) => void;
  onEdit?: (target: Target) => void;
}

function Provenance({ row }: { row: Row }) {
  return (
    <span className="provenance" title={row.detail}>
      {row.origin}
      {row.confidence !== undefined && (
        <b title="Confidence">{Math.floor(row.confidence * 100 + 1e-6)}%</b>
      )}
      {row.doubtful && <em>check</em>}
    </span>
  );
}

export function Rows({ rows, first = FIRST_ROWS, lit, onLight, onEdit }: Props) {
  const [all, setAll] = useState(false);
  const visible = all ? rows : rows.filter((row, index) => index < first || row.doubtful);
  return (
    <>
      <ul className="rows" onMouseLeave={() => onLight?.()}>
        {visible.map((row) => (
          <li
            key={row.key}
            data-doubtful={row.doubtful}
            data-lit={lit !== undefined && lit === row.fieldName}
            onMouseEnter={() => onLight?.(row.fieldName)}
            onFocus={() => onLight?.(row.fieldName)}
          >
            <span className="label">{row.label}</span>
            <span className="value">
              {row.value === null ? <span className="muted">none</span> : shown(row.value)}
            </span>
            <Provenance row={row} />
            {onEdit && row.target && (
              <button
                type="button"
                className="edit"
                aria-label={`Correct ${row.label}`}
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
          Show all {rows.length} values
        </Button>
      )}
    </>
  );
}
