import type { Box, Run, Source } from "../api/types";
import { cellEntries, fieldEntry, inLine, isSummary, rowsOf } from "../bill/entries";
import type { Layout } from "../bill/layout";
import type { useCellBoxes } from "../bill/queries";
import { fieldKey } from "../run/values";

/** Where on the pages a field, a row or a cell is printed. */
export interface Mark {
  key: string;
  label: string;
  document: number;
  page: number;
  bbox: Box;
  doubtful?: boolean;
  isRow?: boolean;
}

const placeOf = (source: Source | null | undefined) =>
  source?.bbox && source.page
    ? { document: source.document, page: source.page, bbox: source.bbox }
    : undefined;

export function marksOf(run: Run, layout: Layout, cells: ReturnType<typeof useCellBoxes>): Mark[] {
  function found(key: string) {
    const box = cells.boxes?.[key.replace(fieldKey(), "")];
    return box && { ...box, document: cells.document };
  }
  return Object.entries(run.fields).flatMap(([name, field]) => {
    if (!Array.isArray(field.value)) {
      const place = placeOf(field.source);
      return place ? [{ ...fieldEntry(run, layout, name), ...place }] : [];
    }
    // The other tables repeat what the fields show, and would cover their boxes.
    if (isSummary(run, name) || ![layout.roles.lines, layout.roles.charges].includes(name))
      return [];
    return rowsOf(run, name).flatMap((_, index): Mark[] => {
      const key = fieldKey(name, String(index));
      const row = found(key);
      const own = cellEntries(run, layout, name, String(index)).flatMap((cell) => {
        const picked = field.edited?.[cell.key.replace(fieldKey(name), "")];
        const place = placeOf(picked) ?? found(cell.key);
        return place ? [{ ...cell, ...place, label: inLine(cell.label, cell.key) }] : [];
      });
      const label = inLine(layout.label(name), key);
      return row ? [{ ...row, key, label, isRow: true }, ...own] : own;
    });
  });
}
