const wanted = navigator.languages.find((tag) => /^(de|en)\b/.test(tag));

/** The browser's first German or English locale, for numbers and dates. */
export const locale = wanted ?? "en";
export const language = locale.startsWith("de") ? "de" : "en";

/**
 * Return a function that gives an English text in the browser's language, with each `{name}` filled in.
 * The compiler refuses a text that `german` lacks.
 */
export function translator<English extends string>(german: Record<English, string>) {
  return (english: English, values: Record<string, string | number> = {}) =>
    (language === "de" ? german[english] : english).replace(/\{(\w+)\}/g, (_, name: string) =>
      (values[name] ?? "").toLocaleString(locale),
    );
}
