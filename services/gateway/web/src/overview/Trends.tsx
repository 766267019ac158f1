import { amount, day, dollars, percent } from "../ui/format";
import { locale } from "../ui/language";
import { Chart } from "./Chart";
import type { Overview, Period, Step } from "./data";
import { t } from "./texts";

function named({ first_day }: Period, step: Step) {
  const written = (options: Intl.DateTimeFormatOptions) =>
    new Date(first_day).toLocaleDateString(locale, { timeZone: "UTC", ...options });
  if (step === "month") {
    return {
      tick: written({ month: "short" }),
      period: written({ month: "long", year: "numeric" }),
    };
  }
  const period = step === "week" ? t("Week of {day}", { day: day(first_day) }) : day(first_day);
  return { tick: written({ month: "short", day: "numeric" }), period };
}

const sum = (periods: Period[], figure: "documents" | "untouched" | "cost_usd") =>
  periods.reduce((total, period) => total + period[figure], 0);

export function Untouched({ overview: { periods, step } }: { overview: Overview }) {
  const [documents, untouched] = [sum(periods, "documents"), sum(periods, "untouched")];
  const bars = periods.map((period) => {
    const { documents, untouched } = period;
    const height = documents ? untouched / documents : null;
    const text =
      height === null
        ? t("No documents")
        : t("{share} ({untouched} of {documents})", {
            share: percent(height),
            untouched,
            documents,
          });
    return { ...named(period, step), height, text };
  });
  return (
    <section className="card">
      <h2>{t("Booked untouched")}</h2>
      <p className="figure">
        <strong>{documents ? percent(untouched / documents) : "–"}</strong>
        {documents
          ? t("{untouched} of {documents} documents needed nobody", { untouched, documents })
          : t("No documents")}
      </p>
      <p className="key muted" aria-hidden>
        <span>{t("Booked untouched")}</span>
        <span className="rest">{t("Needed a person")}</span>
      </p>
      <Chart title={t("Share of documents booked untouched")} top={percent(1)} bars={bars} />
    </section>
  );
}

export function Cost({ overview: { periods, step } }: { overview: Overview }) {
  const total = sum(periods, "cost_usd");
  const most = Math.max(...periods.map((period) => period.cost_usd));
  const bars = periods.map((period) => ({
    ...named(period, step),
    height: period.cost_usd ? period.cost_usd / most : null,
    text: dollars(period.cost_usd),
  }));
  return (
    <section className="card cost">
      <h2>{t("Model cost")}</h2>
      <p className="figure">
        <strong>{total ? dollars(total) : amount(0, "USD")}</strong>
        {t("for documents and chats, where the model's list price is known")}
      </p>
      <Chart title={t("Model cost")} top={most ? dollars(most) : ""} bars={bars} />
    </section>
  );
}
