/** The names, order and types of a document's fields. They come from its type, on the server. */

import type { Wanted } from "../api/review";
import type { Json, Run } from "../api/types";
import { amount, day, decimal, sentence, shown } from "../ui/format";

type Labels = Record<string, string>;
export type ValueType = "text" | "date" | "number" | "amount";
type Role =
  | ("issuer" | "number" | "date" | "lines" | "charges" | "currency")
  | ("net" | "tax" | "total" | "rate" | "quantity" | "price" | "amount");

export interface Layouts {
  kind: string;
  default: string;
  fields: Wanted[];
  labels: Labels;
  choices: Record<string, Labels>;
  money: string[];
  types: Record<
    string,
    Record<"parties" | "head" | "sums", string[]> & {
      labels: Labels;
      roles: Record<Role, string>;
    }
  >;
}

/** A field may be named like a member of every object, such as `constructor`. */
const said = (label: unknown, otherwise: string) => (typeof label === "string" ? label : otherwise);

export function layoutOf(layouts: Layouts, run: Run) {
  const kind = shown(run.fields[layouts.kind]?.value ?? "");
  const own = (layouts.types[kind] ?? layouts.types[layouts.default]) as Layouts["types"][string];
  const known = new Map([...layouts.fields, ...(run.form?.fields ?? [])].map((f) => [f.name, f]));

  /** A run that is over does not say what a profile's own fields are, so their values do. */
  function wanted(name: string): Wanted {
    const value = run.fields[name]?.value;
    const field = known.get(name) ?? plain(name, Array.isArray(value) ? "table" : "text");
    if (run.form || !Array.isArray(value)) return field;
    const more = Object.keys(value[0] ?? {}).filter((n) => !field.fields.some((c) => c.name === n));
    return { ...field, fields: [...field.fields, ...more.map((each) => plain(each, "text"))] };
  }

  return {
    ...own,
    wanted,
    label: (name: string, otherwise = sentence(name)) =>
      said(own.labels[name] ?? layouts.labels[name], otherwise),
    typeOf({ name, type }: Wanted): ValueType {
      if (type === "number") return layouts.money.includes(name) ? "amount" : "number";
      return type === "date" ? "date" : "text";
    },
    optionsOf({ name, choices }: Wanted) {
      const labels = layouts.choices[name] ?? {};
      const values = choices.length ? choices : Object.keys(labels);
      return values.map((value) => ({ value, label: said(labels[value], value), detail: "" }));
    },
  };
}

export type Layout = ReturnType<typeof layoutOf>;

/** Return the document's issuer and number, as far as they were read. */
export function nameOf(layouts: Layouts, run: Run) {
  const { issuer, number } = layoutOf(layouts, run).roles;
  const values = [issuer, number].map((name) => shown(run.fields[name]?.value ?? ""));
  return values.filter(Boolean).join(" · ");
}

const plain = (name: string, type: Wanted["type"]): Wanted => ({
  name,
  type,
  fields: [],
  choices: [],
});

/** Return the value as it is shown, which can also be typed. */
export function written(value: Json, type: ValueType) {
  if (value === null) return "";
  if (type === "amount") return amount(value);
  if (type === "number") return decimal(value, { useGrouping: false });
  return type === "date" ? day(value) : shown(value);
}
