import { useSearchParams } from "wouter";

import { useSeesAll } from "../shell/roles";
import { Segments } from "../ui/Segments";
import { Pending } from "../ui/states";
import { type Step, useOverview } from "./data";
import { DueSoon } from "./DueSoon";
import { Stops } from "./Stops";
import { t } from "./texts";
import { Cost, Untouched } from "./Trends";

const STEPS = { day: t("30 days"), week: t("13 weeks"), month: t("12 months") };

export function OverviewPage() {
  const [parameters, setParameters] = useSearchParams();
  const step = (Object.keys(STEPS).find((each) => each === parameters.get("step")) ??
    "day") as Step;
  const query = useOverview(step);
  const overview = query.data;
  return (
    <main className="board">
      <title>{`${t("Overview")} · AgentDesk`}</title>
      <header className="bar">
        <div>
          <h1>{t("Overview")}</h1>
          {!useSeesAll() && <p className="muted">{t("Of your own runs")}</p>}
        </div>
        <Segments
          label={t("Time shown")}
          options={STEPS}
          value={step}
          onChange={(step) => setParameters({ step }, { replace: true })}
        />
      </header>
      {overview ? (
        <div className="cards">
          <Untouched overview={overview} />
          <Stops overview={overview} />
          <DueSoon overview={overview} />
          <Cost overview={overview} />
        </div>
      ) : (
        <Pending query={query} />
      )}
    </main>
  );
}
