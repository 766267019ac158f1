import { t } from "./texts";

const HEIGHT = 132;
const TOP = 18;
const MAX_TICKS = 5;

export interface Bar {
  /** The period: short for the axis, and in full. */
  tick: string;
  period: string;
  /** From 0 to 1, or null where the period has nothing to measure. */
  height: number | null;
  text: string;
}

/** Bars over time. The table below them has the same figures, for keyboards and screen readers. */
export function Chart({ title, top, bars }: { title: string; top: string; bars: Bar[] }) {
  const at = (index: number) => `${(100 * index) / bars.length}%`;
  const every = Math.ceil(bars.length / MAX_TICKS);
  const base = TOP + HEIGHT;
  return (
    <>
      <svg className="chart" role="img" aria-label={title} height={base + 20}>
        <text y={TOP - 6}>{top}</text>
        {[TOP, TOP + HEIGHT / 2, base].map((y) => (
          <line key={y} x2="100%" y1={y} y2={y} />
        ))}
        {bars.map(({ tick, period, height, text }, index) => {
          const box = { x: at(index + 0.15), width: at(0.7), rx: 2 };
          const filled = HEIGHT * (height ?? 0);
          return (
            <g key={period}>
              <title>{`${period}: ${text}`}</title>
              {height !== null && <rect {...box} className="rest" y={TOP} height={HEIGHT} />}
              <rect {...box} y={base - filled} height={filled} />
              {index % every === 0 && (
                <text x={box.x} y={base + 16}>
                  {tick}
                </text>
              )}
            </g>
          );
        })}
      </svg>
      <details className="fold">
        <summary>{t("As a table")}</summary>
        <table aria-label={title}>
          <tbody>
            {bars.map(({ period, text }) => (
              <tr key={period}>
                <th scope="row">{period}</th>
                <td>{text}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </>
  );
}
