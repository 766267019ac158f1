import "../styles/bill.css";

import { List, Sigma } from "lucide-react";
import { useMemo } from "react";

import { Button } from "../ui/Button";
import { codeEntries, type Entry, fieldEntry, isSummary, recordEntries, rowsOf } from "./entries";
import { Fields, Verdict } from "./Fields";
import { currencyDigits, lineOf, Lines } from "./Lines";
import { checkLines, checkTotal, figure, type Sums } from "./sums";
import { t } from "./texts";
import { type Desk, DeskContext, useDesk } from "./Value";

export const BILL_FORM = "bill";

function sumsOf(desk: Desk): Sums {
  const { run, layout, draft } = desk;
  const { roles } = layout;
  const [net, tax, total] = [roles.net, roles.tax, roles.total].map((name) =>
    figure(draft.valueOf(fieldEntry(run, layout, name))),
  );
  const linesOf = (table: string) => draft.rows(table).map((id) => lineOf(desk, table, id));
  const [lines, charges] = [linesOf(roles.lines), linesOf(roles.charges)];
  return { net, tax, total, lines, charges, digits: currencyDigits(desk) };
}

/** Switches between the lines that were read and one line for each tax rate. */
function SummarySwitch() {
  const { run, layout, draft } = useDesk();
  const { lines } = layout.roles;
  const isOn = isSummary(run, lines);
  if (isOn ? !run.fields[lines]?.value : !run.form?.can_summarise) return null;
  return (
    <Button
      tone="quiet"
      disabled={draft.isSaving || (isOn && draft.isDirty)}
      onClick={() => draft.save({ "/@lines": isOn ? "items" : "summary" })}
    >
      {isOn ? <List /> : <Sigma />}
      {isOn ? t("Use the lines as read") : t("One line for each tax rate")}
    </Button>
  );
}

/** A document's values under their business names. */
export function Bill(desk: Desk) {
  const { run, layout, draft, onLight } = desk;
  const codes = useMemo(() => codeEntries(run, layout), [run, layout]);
  const records = useMemo(() => recordEntries(run, layout), [run, layout]);
  const { lines, charges } = layout.roles;
  const sums = sumsOf(desk);

  const names = Object.keys(run.fields);
  const isTable = (name: string) => layout.wanted(name).type === "table";
  const isGiven = (name: string) => run.fields[name]?.value != null;
  // What a request added to the fields is no part of the document, and is corrected in the call.
  const isOffered = (name: string) =>
    run.form ? run.form.fields.some((field) => field.name === name) : isGiven(name);
  const entries = (chosen: string[]): Entry[] =>
    chosen.filter((n) => names.includes(n) && isOffered(n)).map((n) => fieldEntry(run, layout, n));
  const placed = [...layout.parties, ...layout.head, ...layout.sums, lines];
  const others = names.filter((name) => !placed.includes(name) && isOffered(name));
  const used = new Set(run.calls.flatMap((c) => c.decisions).map((d) => d.field?.split("/")[1]));
  const isProminent = (name: string) =>
    name === charges
      ? rowsOf(run, name).length > 0
      : used.has(name) || !!fieldEntry(run, layout, name).doubtful;
  const [issuer, ...parties] = entries(layout.parties);
  const own = records.filter(({ isIssuer }) => isIssuer).map(({ entry }) => entry);
  const booking = [...records.filter((r) => !r.isIssuer).map((r) => r.entry), ...codes.whole];
  const rare = others.filter((name) => !isProminent(name) && !isSummary(run, name));
  const tables = (chosen: string[]) =>
    chosen.filter(isTable).map((name) => <Lines key={name} table={name} codes={codes.byRow} />);
  const scalars = (chosen: string[]) => entries(chosen.filter((name) => !isTable(name)));

  return (
    <DeskContext value={desk}>
      <form
        id={BILL_FORM}
        className="bill"
        aria-label={t("Values")}
        onMouseLeave={() => onLight()}
        onSubmit={(event) => {
          event.preventDefault();
          if (draft.isDirty) draft.save();
        }}
      >
        <Fields entries={[...(issuer ? [issuer] : []), ...own, ...parties]} className="parties" />
        <Fields entries={[...entries(layout.head), ...scalars(others.filter(isProminent))]} />
        {entries(layout.sums).length > 0 && (
          <div>
            <Fields entries={entries(layout.sums)} className="sums" />
            <Verdict check={checkTotal(sums)} />
          </div>
        )}
        <Fields entries={booking} />
        {isOffered(lines) && (
          <Lines table={lines} codes={codes.byRow} actions={<SummarySwitch />}>
            <Verdict check={checkLines(sums)} />
          </Lines>
        )}
        {tables(others.filter(isProminent))}
        {rare.length > 0 && (
          <details className="fold" open={!placed.some(isOffered) || undefined}>
            <summary>{t("More fields")}</summary>
            <Fields entries={scalars(rare)} />
            {tables(rare)}
          </details>
        )}
      </form>
    </DeskContext>
  );
}
