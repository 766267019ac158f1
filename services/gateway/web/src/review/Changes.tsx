import type { Change } from "../api/review";
import type { Json } from "../api/types";
import { inLine } from "../bill/entries";
import { type Layout, written } from "../bill/layout";
import { fieldKey, labelOf, tokens } from "../run/values";
import { shown } from "../ui/format";
import { t } from "./texts";

const LINES: Record<string, string> = { items: t("as read"), summary: t("one for each tax rate") };

/** Return the change's label, and a function that writes its values. */
function described(pointer: string, layout?: Layout): [string, (value: Json) => string] {
  const [, name = "", row, cell] = tokens(pointer);
  if (layout && pointer === "/@lines")
    return [layout.label(layout.roles.lines), (value) => LINES[shown(value)] ?? shown(value)];
  if (!layout) return [labelOf(pointer), shown];
  if (!pointer.startsWith(fieldKey(name))) {
    const property = tokens(pointer).findLast((token) => !/^(\d+|\*)$/.test(token)) ?? "";
    const label = layout.label(property, labelOf(pointer));
    return [label === labelOf(pointer) ? label : inLine(label, pointer), shown];
  }
  const field = layout.wanted(name);
  const wanted = field.fields.find((column) => column.name === cell) ?? field;
  const label = inLine(layout.label(wanted.name), pointer);
  if (cell || !row) return [label, (value) => written(value, layout.typeOf(wanted))];
  const cells = (value: Json) =>
    field.fields.map((c) =>
      written((value as Record<string, Json>)[c.name] ?? null, layout.typeOf(c)),
    );
  return [label, (value) => cells(value).filter(Boolean).join(" · ")];
}

/** What a person changed, with the old and the new value. */
export function Changes({ changes, layout }: { changes: Change[]; layout?: Layout }) {
  return (
    <ul className="detail changes">
      {changes.map((change, index) => {
        const [label, write] = described(change.pointer, layout);
        return (
          <li key={index}>
            {label}: {change.old === null ? t("empty") : <del>{write(change.old)}</del>}{" "}
            <span role="img" aria-label={t("changed to")}>
              →
            </span>{" "}
            {change.new === null ? t("empty") : <ins>{write(change.new)}</ins>}
          </li>
        );
      })}
    </ul>
  );
}
