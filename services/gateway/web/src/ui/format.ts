import type { Json } from "../api/types";

const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;
const AGES: [seconds: number, unit: Intl.RelativeTimeFormatUnit][] = [
  [86_400, "day"],
  [3600, "hour"],
  [60, "minute"],
];
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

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
  return found ? relative.format(-Math.floor(age / found[0]), found[1]) : "just now";
}

export const moment = (at: number) =>
  new Date(at * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function duration(seconds: number) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const size = (bytes: number) =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${+(bytes / 2 ** 20).toFixed(1)} MB`;

export const dollars = (amount: number) => `$${amount.toFixed(amount < 1 ? 4 : 2)}`;

/** A user's name has no colon, so these cannot be mistaken for one. */
export const who = (name: string) => (name === "topic:" ? "Kafka topic" : name);
