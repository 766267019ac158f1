/** Checks a bill's arithmetic as it is typed. The reviewer's findings are what counts. */

import type { Json } from "../api/types";
import { amount } from "../ui/format";
import { t } from "./texts";

export type Figure = number | undefined;

export interface Line {
  quantity: Figure;
  price: Figure;
  amount: Figure;
}

export interface Sums {
  net: Figure;
  tax: Figure;
  total: Figure;
  lines: Line[];
  charges: Line[];
  /** The currency's decimal places. */
  digits: number;
}

export interface Check {
  holds: boolean;
  text: string;
}

export const figure = (value: Json | undefined) =>
  value == null || value === "" || isNaN(Number(value)) ? undefined : Number(value);

export function digitsOf(currency: Json | undefined) {
  if (typeof currency !== "string" || !/^[A-Za-z]{3}$/.test(currency)) return 2;
  const format = new Intl.NumberFormat("en", { style: "currency", currency });
  return format.resolvedOptions().maximumFractionDigits ?? 2;
}

/** Round half away from zero, whatever the binary form: 1.005 gives 1.01. */
const rounded = (value: number, digits: number) =>
  (Math.sign(value) * Math.round(+(Math.abs(value) * 10 ** digits).toPrecision(15))) / 10 ** digits;

const productOf = ({ quantity = 1, price }: Line, digits: number) =>
  price === undefined ? undefined : rounded(quantity * price, digits);

/** Return quantity times price, as a plain decimal, if the line's amount is another or none. */
export function dueAmount(line: Line, digits: number) {
  const product = productOf(line, digits);
  const isKnown = line.quantity !== undefined || line.amount === undefined;
  const differs = Math.abs(rounded((product ?? 0) - (line.amount ?? Infinity), digits)) !== 0;
  return product !== undefined && isKnown && differs ? product.toFixed(digits) : undefined;
}

const sum = (lines: Line[], digits: number) =>
  lines.reduce((total, line) => total + (line.amount ?? productOf(line, digits) ?? 0), 0);

interface Way {
  have: number;
  want: number;
  holds: string;
  fails: (figures: { have: string; gap: string }) => string;
}

/** Judge by the way of adding up that comes closest. The tolerance is the reviewer's. */
function closest(ways: Way[], digits: number, lines = 0): Check | undefined {
  const gapOf = ({ have, want }: Way) => Math.abs(rounded(have - want, digits));
  const [way] = ways.toSorted((one, other) => gapOf(one) - gapOf(other));
  if (!way) return undefined;
  const [have, gap] = [way.have, gapOf(way)].map((each) => amount(each.toFixed(digits)));
  if (gapOf(way) > Math.max(4, lines) / 2 / 10 ** digits)
    return { holds: false, text: way.fails({ have: have ?? "", gap: gap ?? "" }) };
  const rounding = gapOf(way) ? ` ${t("Rounding: {gap}.", { gap: gap ?? "" })}` : "";
  return { holds: true, text: way.holds + rounding };
}

export function checkTotal({ net, tax = 0, total, charges, digits }: Sums) {
  if (net === undefined || total === undefined) return undefined;
  const ways = [0, sum(charges, digits)].map((more): Way => ({
    have: net + more + tax,
    want: total,
    holds: t("Net amount and tax make the total."),
    fails: (figures) => t("Net amount and tax make {have}, which is {gap} off the total.", figures),
  }));
  return closest(ways, digits);
}

export function checkLines({ net, tax, total, lines, charges, digits }: Sums) {
  if (!lines.length) return undefined;
  const before = net ?? (total === undefined || tax === undefined ? undefined : total - tax);
  const ways = [sum([...lines, ...charges], digits), sum(lines, digits)].flatMap((have) => {
    const toNet = (want: number): Way => ({
      have,
      want,
      holds: t("The lines make the net amount."),
      fails: (figures) => t("The lines make {have}, which is {gap} off the net amount.", figures),
    });
    const toTotal = (want: number): Way => ({
      have,
      want,
      holds: t("The lines make the total."),
      fails: (figures) => t("The lines make {have}, which is {gap} off the total.", figures),
    });
    return [
      ...(before === undefined ? [] : [toNet(before)]),
      ...(total === undefined ? [] : [toTotal(total)]),
    ];
  });
  return closest(ways, digits, lines.length);
}
