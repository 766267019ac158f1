/** Reads numbers and dates as people type them. What can be read in two ways gives both. */

import { locale } from "../ui/language";

const MAX_DIGITS = 15;
const UNIT = String.raw`(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}|Euro?|eur|%)`;
const AROUND = new RegExp(String.raw`^(-?) ?${UNIT}? ?(-?) ?([\d.,' ]+?) ?(-?) ?${UNIT}?$`, "u");
const GROUPED = /^(?:\d+|[1-9]\d{0,2}([.,' ])(?:\d{2,3}\1)*\d{3})$/;
const MONTH_LANGUAGES = [locale, "en", "de", "de-AT", "fr", "it", "es", "nl", "pl"];

const isMonthFirst =
  new Intl.DateTimeFormat(locale).formatToParts(0).find(({ type }) => type !== "literal")?.type ===
  "month";

function plain(whole: string, fraction = "") {
  const digits = whole.replace(/\D/g, "").replace(/^0+(?=\d)/, "");
  const fits = GROUPED.test(whole) && digits.length + fraction.length <= MAX_DIGITS;
  return fits ? [fraction ? `${digits}.${fraction}` : digits] : [];
}

/** "1.250,00" and "1,250.00" are clear in any locale, and "1.250" is in none. */
function numbers(text: string) {
  const spelled = text
    .replace(/[−–]/g, "-")
    .replace(/’/g, "'")
    .replace(/^\((.*)\)$/, "-$1")
    .replace(/(?<=\d[.,])--?/, "00");
  const [, before, inside, digits, after] = AROUND.exec(spelled) ?? [];
  const sign = `${before}${inside}${after}`;
  if (!digits || sign.length > 1) return [];
  const [, whole, mark = "", fraction] = /^(.*)([.,])(\d*)$/.exec(digits) ?? [];
  const isDecimal = whole !== undefined && !whole.includes(mark) && /\d/.test(digits);
  const readings = [...plain(digits), ...(isDecimal ? plain(whole || "0", fraction) : [])];
  return readings.map((reading) => (Number(reading) ? sign : "") + reading);
}

function monthNamed(word: string) {
  const named = (tag: string, month: number) =>
    new Date(2000, month, 13)
      .toLocaleDateString(tag, { day: "numeric", month: "long" })
      .toLowerCase()
      .split(/[^\p{L}]+/u)
      .some((name) => name.startsWith(word.toLowerCase()));
  for (const tag of MONTH_LANGUAGES) {
    const months = [...Array(12).keys()].filter((month) => named(tag, month));
    if (months.length === 1) return String(Number(months[0]) + 1);
  }
  return "";
}

function iso(year = "", month = "", day = "") {
  const full = year.length === 2 ? `20${year}` : year;
  const text = `${full}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
  const isReal = /^(19|20)\d\d-/.test(text) && new Date(text).toJSON()?.startsWith(`${text}T`);
  return isReal ? [text] : [];
}

/** Return the dates that 040526, 04052026 or 20260504 can mean. */
function undivided(digits: string, isEither: boolean) {
  const [one, two, year] = [digits.slice(0, 2), digits.slice(2, 4), digits.slice(4)];
  const yearFirst = digits.length === 8 ? iso(one + two, year.slice(0, 2), year.slice(2)) : [];
  const monthFirst = isEither ? iso(year, one, two) : [];
  return [...new Set([...iso(year, two, one), ...monthFirst, ...yearFirst])];
}

/** Dots always put the day first. Typed slashes follow the locale, and printed ones cannot. */
function dates(text: string, isPrinted: boolean) {
  if (/^\d{6}(\d\d)?$/.test(text)) return undivided(text, isPrinted || isMonthFirst);
  const [one, two, three, ...more] = text.match(/\d+/g) ?? [];
  const word = /\p{L}{3,}/u.exec(text)?.[0];
  if (word) {
    const [year, day] = one?.length === 4 ? [one, two] : [two, one];
    return three ? [] : iso(year, monthNamed(word), day);
  }
  if (more.length) return [];
  if (one?.length === 4) return iso(one, two, three);
  const [dayFirst, monthFirst] = [iso(three, two, one), iso(three, one, two)];
  if (/^\d+\./.test(text)) return dayFirst;
  if (isPrinted || (isMonthFirst && !text.includes("/")))
    return [...new Set([...dayFirst, ...monthFirst])];
  return isMonthFirst && monthFirst.length ? monthFirst : dayFirst;
}

/** Return each plain decimal or ISO date that the text can mean: none, one or two. */
export function readTyped(text: string, type: "number" | "date", isPrinted = false): string[] {
  const spaced = text.trim().replace(/\s+/g, " ");
  return type === "number" ? numbers(spaced) : dates(spaced, isPrinted);
}

/** Return a plain decimal as the server cannot misread it: three decimals could be a group. */
export const exactly = (reading: string) => (/\.\d{3}$/.test(reading) ? Number(reading) : reading);
