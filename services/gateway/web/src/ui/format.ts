import type { Json } from "../api/types";
import { language, locale } from "./language";
import { t } from "./texts";

const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;
const AGES: [seconds: number, unit: Intl.RelativeTimeFormatUnit][] = [
  [86_400, "day"],
  [3600, "hour"],
  [60, "minute"],
];
const DECIMAL = /^-?\d+(\.\d+)?$/;
// German's narrow form of minutes, "vor 5 m", reads as metres.
const relative = new Intl.RelativeTimeFormat(locale, {
  style: language === "de" ? "short" : "narrow",
});
const days = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });
/** By their options, since making one takes far longer than using it. */
const numbers: Record<string, Intl.NumberFormat> = {};
const moments = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });

/** Marks that reorder text are shown, so that an IBAN reads as it will be sent. */
export function shown(value: Json, indent?: number) {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, indent);
  return text.replace(DIRECTION_MARKS, "\ufffd");
}

export function sentence(name: string) {
  const words = name.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function ago(at: number) {
  const age = Date.now() / 1000 - at;
  const found = AGES.find(([seconds]) => age >= seconds);
  return found ? relative.format(-Math.floor(age / found[0]), found[1]) : t("just now");
}

export const moment = (at: number) => moments.format(at * 1000);

export const dayAt = (at: number) =>
  new Date(at * 1000).toLocaleDateString(locale, { dateStyle: "medium" });

/** Return whether an ISO date is before today, by the browser's clock. */
export const isPast = (iso: string) => new Date(`${iso}T23:59:59.999`).getTime() < Date.now();

/** Return an ISO date in the locale's form, and any other value as it is. */
export function day(iso: Json) {
  const date = new Date(typeof iso === "string" ? iso : NaN);
  const isDate = !isNaN(date.getTime()) && date.toISOString().slice(0, 10) === iso;
  return isDate ? days.format(date) : shown(iso);
}

/** Return a number or a decimal text in the locale's form, unrounded, and any other value as it is. */
export function decimal(value: Json, options: Intl.NumberFormatOptions = {}) {
  const text = shown(value);
  if (!DECIMAL.test(text)) return text;
  const key = JSON.stringify(options);
  const format = (numbers[key] ??= new Intl.NumberFormat(locale, {
    maximumFractionDigits: 20,
    ...options,
  }));
  return format.format(text as Intl.StringNumericLiteral);
}

/** Return a sum of money, unrounded, with its currency if that is known. */
export function amount(value: Json, currency?: string | null) {
  if (currency && /^[A-Z]{3}$/.test(currency))
    return decimal(value, { style: "currency", currency });
  return `${decimal(value, { minimumFractionDigits: 2 })} ${shown(currency ?? "")}`.trim();
}

const rounded = (value: number, most: number, least = most) =>
  value.toLocaleString(locale, { minimumFractionDigits: least, maximumFractionDigits: most });

export const percent = (share: number) =>
  share.toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 });

export function duration(seconds: number) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${rounded(seconds, 1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const size = (bytes: number) =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${rounded(bytes / 2 ** 20, 1, 0)} MB`;

export const dollars = (cost: number) => amount(cost.toFixed(cost < 1 ? 4 : 2), "USD");

/** A user's name has no colon, so these cannot be mistaken for one. */
export const who = (name: string) => (name === "topic:" ? t("Kafka topic") : name);
