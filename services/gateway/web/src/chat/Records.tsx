import type { Call, Json } from "../api/types";
import { escape } from "../run/values";
import { day, decimal, sentence, shown } from "../ui/format";
import { t } from "./texts";

const MAX_ROWS = 200;
const MAX_COLUMNS = 12;
const MAX_DEPTH = 2;
const ISO_DAY = /^\d{4}-\d\d-\d\d$/;

type JsonObject = Record<string, Json>;
type Labels = Record<string, string>;

const isObject = (value: Json): value is JsonObject =>
  value !== null && typeof value === "object" && !Array.isArray(value);

/** Return the list that a reply is or wraps. A record with an id of its own wraps nothing. */
function listIn(body: Json): Json[] | undefined {
  if (Array.isArray(body)) return body;
  if (!isObject(body) || "id" in body) return undefined;
  const lists = Object.values(body).flatMap((member) => [listIn(member) ?? null].filter(Boolean));
  return (lists as Json[][]).toSorted((one, other) => other.length - one.length)[0];
}

/** Return a record's values by label, with those of nested objects. */
function cellsOf(value: Json, labels: Labels, path: string[] = []): [string, Json][] {
  if (isObject(value) && path.length < MAX_DEPTH) {
    return Object.entries(value).flatMap(([key, member]) =>
      cellsOf(member, labels, [...path, key]),
    );
  }
  const words = path
    .join(" ")
    .replace(
      /([a-z])([A-Z])(?=[a-z])/g,
      (_, end: string, start: string) => `${end} ${start.toLowerCase()}`,
    );
  const known = path.length === 1 && labels[`/@reply/${escape(path.join())}`];
  return [[known || sentence(words) || t("Value"), value]];
}

/** Whole numbers stay as they are, since many are ids. `fractions` is set for a column of sums. */
function textOf(value: Json | undefined, fractions: boolean) {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  if (typeof value === "number" && fractions) return decimal(value, { minimumFractionDigits: 2 });
  return typeof value === "string" && ISO_DAY.test(value) ? day(value) : shown(value);
}

const hasFraction = (value?: Json) => typeof value === "number" && !Number.isInteger(value);

function Many({ records, labels }: { records: Json[]; labels: Labels }) {
  const rows = records.map((record) => new Map(cellsOf(record, labels)));
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))]
    .map((label) => ({ label, values: rows.map((row) => row.get(label) ?? null) }))
    .filter(({ values }) => values.some((value) => typeof value !== "object"))
    .slice(0, MAX_COLUMNS)
    .map(({ label, values }) => ({
      label,
      fractions: values.some(hasFraction),
      kind: values.some((value) => typeof value === "number") ? "number" : undefined,
    }));
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ label, kind }) => (
            <th key={label} scope="col" className={kind}>
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {columns.map(({ label, kind, fractions }) => (
              <td key={label} className={kind}>
                {textOf(row.get(label), fractions)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function One({ record, labels }: { record: Json; labels: Labels }) {
  return (
    <table>
      <tbody>
        {cellsOf(record, labels).map(([label, value], index) => (
          <tr key={index}>
            <th scope="row">{label}</th>
            <td>{textOf(value, hasFraction(value))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** What a read returned, as a table. The call's card has the reply as it came. */
export function Records({ call }: { call: Call }) {
  const body = call.reply?.body ?? null;
  const { labels = {} } = call;
  const shortened = !!call.reply?.blob;
  // A shortened list ends in a note of what was left out.
  const list = listIn(body)?.filter((item) => !(shortened && shown(item).startsWith("…")));
  const isPart = shortened || (list?.length ?? 0) > MAX_ROWS;
  if (body === null || list?.length === 0) return <p>{t("Nothing was found.")}</p>;
  const count = Math.min(list?.length ?? 1, MAX_ROWS);
  return (
    <div className="records">
      <div tabIndex={0} role="group" aria-label={t("Result")}>
        {list ? (
          <Many records={list.slice(0, MAX_ROWS)} labels={labels} />
        ) : (
          <One record={body} labels={labels} />
        )}
      </div>
      <p className="muted">
        {list && (count === 1 ? t("1 record.") : t("{count} records.", { count }))}{" "}
        {isPart && t("This is only a part of the reply. Ask more narrowly to see the rest.")}
      </p>
    </div>
  );
}
