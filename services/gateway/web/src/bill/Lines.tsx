import { Plus, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";

import { Provenance } from "../run/Rows";
import { fieldKey } from "../run/values";
import { Button, IconButton } from "../ui/Button";
import { amount } from "../ui/format";
import { focusEntry } from "./draft";
import { cellEntries, type Entry, fieldEntry, isSummary } from "./entries";
import { digitsOf, dueAmount, figure, type Line } from "./sums";
import { t } from "./texts";
import { type Desk, useDesk, Value } from "./Value";

const FIRST_ROWS = 60;

/** Return a row's figures as they stand in the draft. */
export function lineOf({ run, layout, draft }: Desk, table: string, id: string): Line {
  const cells = cellEntries(run, layout, table, id);
  const [quantity, price, amount] = (["quantity", "price", "amount"] as const).map((role) => {
    const cell = cells.find(({ key }) => key === fieldKey(table, id, layout.roles[role]));
    return figure(cell && draft.valueOf(cell));
  });
  return { quantity, price, amount };
}

export const currencyDigits = ({ run, layout, draft }: Desk) =>
  digitsOf(draft.valueOf(fieldEntry(run, layout, layout.roles.currency)));

const isWide = (type: string, index: number) => index === 0 && type === "text";

interface RowProps {
  table: string;
  id: string;
  number: number;
  codes: Entry[];
  onRemove: () => void;
}

function Row({ table, id, number, codes, onRemove }: RowProps) {
  const desk = useDesk();
  const { run, layout, draft, lit, onLight } = desk;
  const key = fieldKey(table, id);
  const cells = cellEntries(run, layout, table, id);
  const isLocked = draft.isLocked(table);
  const isMain = table === layout.roles.lines;
  const named = (label: string) =>
    t("{label}, line {number}", {
      label: isMain ? label : `${layout.label(table)}: ${label}`,
      number,
    });
  const total = cells.find((cell) => cell.key === fieldKey(table, id, layout.roles.amount));
  const due = run.form && dueAmount(lineOf(desk, table, id), currencyDigits(desk));
  return (
    <div
      role="row"
      data-lit={`${lit}/`.startsWith(`${key}/`)}
      onMouseMoveCapture={() => onLight(key)}
    >
      <span role="rowheader">{number}</span>
      {cells.map((cell, index) => (
        <div key={index} role="cell" className={isWide(cell.type, index) ? "wide" : cell.type}>
          <Value
            entry={cell === total ? { ...cell, fallback: due } : cell}
            name={named(cell.label)}
            isLocked={isLocked}
          />
          {cell === total && due && draft.valueOf(cell) && !isLocked && (
            <p className="reading">
              <button
                type="button"
                title={t("Take quantity times price")}
                onClick={() => {
                  focusEntry(cell.key);
                  draft.choose(cell, due);
                }}
              >
                = {amount(due)}
              </button>
            </p>
          )}
        </div>
      ))}
      {codes.length > 0 && (
        <div role="cell" className="codes">
          {codes.map((code) => (
            <div key={code.label}>
              <span aria-hidden>{code.label}</span>
              <Value entry={code} name={named(code.label)} lights={key} isLocked={isLocked} />
            </div>
          ))}
        </div>
      )}
      {run.form && (
        <div role="cell" className="remove">
          <IconButton
            icon={X}
            label={named(t("Remove"))}
            disabled={draft.isSaving}
            onClick={onRemove}
          />
        </div>
      )}
    </div>
  );
}

interface Props {
  table: string;
  codes: Map<string, Entry[]>;
  /** Further buttons. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function Lines({ table, codes, actions, children }: Props) {
  const { run, layout, draft, lit } = useDesk();
  const [showsAll, setShowsAll] = useState(false);
  const adder = useRef<HTMLButtonElement>(null);
  const ids = draft.rows(table);
  const columns = layout.wanted(table).fields;
  const whole = fieldEntry(run, layout, table);
  const isShown = (id: string, index: number) =>
    showsAll ||
    index < FIRST_ROWS ||
    isNaN(Number(id)) ||
    [lit, draft.active?.key].some((key) => `${key}/`.startsWith(`${fieldKey(table, id)}/`));

  function add() {
    const id = flushSync(() => draft.addRow(table));
    focusEntry(fieldKey(table, id));
  }

  function remove(id: string, own: Entry[]) {
    // Otherwise the next row takes this one's place, and with it the focus.
    if (id === ids.at(-1)) adder.current?.focus();
    draft.removeRow(table, id, own);
  }

  return (
    <section className="table">
      <header>
        <h3>{whole.label}</h3>
        {!isSummary(run, table) && <Provenance of={whole} />}
      </header>
      {whole.doubtful && whole.note && !isSummary(run, table) && <small>{whole.note}</small>}
      {ids.length > 0 && (
        <div role="table" aria-label={whole.label}>
          <div role="row">
            <span role="columnheader" aria-label={t("Line")}>
              #
            </span>
            {columns.map((column, index) => (
              <div
                key={column.name}
                role="columnheader"
                className={isWide(column.type, index) ? "wide" : layout.typeOf(column)}
              >
                {layout.label(column.name)}
              </div>
            ))}
          </div>
          {ids.map((id, index) => {
            const own = codes.get(fieldKey(table, id)) ?? [];
            const row = { table, id, number: index + 1, codes: own };
            // By position, so that an input keeps the focus when saving renumbers the rows.
            return (
              isShown(id, index) && <Row key={index} {...row} onRemove={() => remove(id, own)} />
            );
          })}
        </div>
      )}
      {!showsAll && ids.length > FIRST_ROWS && (
        <Button tone="quiet" className="more" onClick={() => setShowsAll(true)}>
          {t("Show all {count} lines", { count: ids.length })}
        </Button>
      )}
      {children}
      {run.form && (
        <div className="line-tools">
          <Button
            ref={adder}
            data-key={`${fieldKey(table)}/-`}
            tone="quiet"
            disabled={draft.isSaving}
            onClick={add}
          >
            <Plus /> {t("Add a line")}
          </Button>
          {actions}
        </div>
      )}
    </section>
  );
}
