import type { Question } from "../api/types";
import { amount, day, shown } from "../ui/format";
import { SideBySide } from "./SideBySide";
import { t } from "./texts";

type Summary = NonNullable<Question["compared"]>[number];

const STATES: Record<string, string> = {
  written: t("Booked"),
  in_books: t("In the books"),
  sending: t("Being sent"),
  waiting: t("Sent, not confirmed"),
  partial: t("Partly booked"),
  dismissed: t("Perhaps booked"),
};
const FACTS: [label: string, text: (each: Summary) => string | null][] = [
  [t("Supplier"), ({ supplier }) => supplier],
  [t("Number"), ({ number }) => number],
  [t("Date"), ({ date }) => date && day(date)],
  [t("Total"), ({ total, currency }) => total && amount(total, currency)],
];

/** A run's document beside the earlier ones that it may repeat, with what differs marked. */
export function Comparison({ documents }: { documents: Summary[] }) {
  const [own, ...earlier] = documents;
  if (!own) return null;
  const runs = new Set(earlier.flatMap(({ run }) => (run && run !== own.run ? [run] : [])));
  return (
    <>
      <table className="comparison">
        <thead>
          <tr>
            <td />
            <th scope="col">{t("This document")}</th>
            {earlier.map(({ state }, index) => (
              <th key={index} scope="col">
                {STATES[state ?? ""]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {FACTS.map(([label, textOf]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              {documents.map(textOf).map((text, index, all) => (
                <td key={index}>
                  {text && all.some((other) => other && other !== text) ? (
                    <mark>{shown(text)}</mark>
                  ) : (
                    shown(text ?? "–")
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {[...runs].map((first) => own.run && <SideBySide key={first} own={own.run} first={first} />)}
    </>
  );
}
