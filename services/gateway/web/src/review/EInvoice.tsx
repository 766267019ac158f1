import { useState } from "react";

import type { Field, Json, Run } from "../api/types";
import type { Cells } from "../bill/entries";
import { type Layout, written } from "../bill/layout";
import { Segments } from "../ui/Segments";
import { Text } from "./Text";
import { t } from "./texts";

const VIEWS = { invoice: t("Readable"), xml: "XML" };

const isCorrected = ({ stage, edited }: Field) => stage === "person" || edited != null;

/** Return the values that were read from a document's XML, and that nobody has changed. */
function valuesOf(run: Run, document: number) {
  const own = Object.entries(run.fields).filter(
    ([, field]) =>
      field.stage === "einvoice" && field.source?.document === document && !isCorrected(field),
  );
  return new Map(own.flatMap(([name, { value }]) => (value === null ? [] : [[name, value]])));
}

interface Part {
  layout: Layout;
  values: Map<string, Json>;
  names: string[];
}

function Facts({ layout, values, names, className }: Part & { className?: string }) {
  const given = names.filter((name) => values.has(name));
  if (!given.length) return null;
  return (
    <dl className={className}>
      {given.map((name) => {
        const [wanted, value] = [layout.wanted(name), values.get(name) ?? null];
        const choice = layout.optionsOf(wanted).find((option) => option.value === value);
        return (
          <div key={name}>
            <dt>{layout.label(name)}</dt>
            <dd>{choice?.label ?? written(value, layout.typeOf(wanted))}</dd>
          </div>
        );
      })}
    </dl>
  );
}

function Tables({ layout, values, names }: Part) {
  return names.map((name) => {
    const rows = (values.get(name) ?? []) as Cells[];
    const columns = layout
      .wanted(name)
      .fields.filter((column) => rows.some((row) => row[column.name] != null))
      .map((column) => ({ key: column.name, type: layout.typeOf(column) }));
    if (!columns.length) return null;
    return (
      <table key={name}>
        <caption>{layout.label(name)}</caption>
        <thead>
          <tr>
            {columns.map(({ key, type }) => (
              <th key={key} data-type={type}>
                {layout.label(key)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map(({ key, type }) => (
                <td key={key} data-type={type}>
                  {written(row[key] ?? null, type)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    );
  });
}

interface Props {
  run: Run;
  document: number;
  layout?: Layout;
  text: string;
}

/** An e-invoice as it was read, with its XML a click away. Any other document shows as its text. */
export function EInvoice({ run, document, layout, text }: Props) {
  const [view, setView] = useState<keyof typeof VIEWS>("invoice");
  const values = valuesOf(run, document);
  if (!layout || !values.size) return <Text text={text} />;
  const { parties, head, sums, roles } = layout;
  const booked = [roles.lines, roles.charges];
  const placed = [...parties, ...head, ...sums, ...booked];
  const others = [...values.keys()].filter((name) => !placed.includes(name));
  const isTable = (name: string) => Array.isArray(values.get(name));
  const part = { layout, values };
  return (
    <>
      <Segments label={t("E-invoice")} options={VIEWS} value={view} onChange={setView} />
      {view === "xml" ? (
        <Text text={text} />
      ) : (
        <article className="einvoice">
          <Facts {...part} names={parties} />
          <Facts {...part} names={head} />
          <Tables {...part} names={booked} />
          <Facts {...part} names={sums} className="totals" />
          <Facts {...part} names={others.filter((name) => !isTable(name))} />
          <Tables {...part} names={others.filter(isTable)} />
          <p className="muted">
            {t("This is what Alfred read. The XML may hold more.")}{" "}
            {Object.values(run.fields).some(isCorrected) && t("Corrected values are left out.")}
          </p>
        </article>
      )}
    </>
  );
}
