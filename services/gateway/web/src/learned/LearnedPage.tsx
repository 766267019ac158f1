import { GraduationCap, SearchX } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";

import { changed } from "../inbox/list";
import { Button } from "../ui/Button";
import { Search } from "../ui/Search";
import { Segments } from "../ui/Segments";
import { Empty, Pending } from "../ui/states";
import { LessonItem } from "./LessonItem";
import { KINDS, useLessons } from "./lessons";
import { t } from "./texts";

const PAGE = 50;
const MAX_SHOWN = 2000;
const TABS = { "": t("In use"), true: t("Forgotten") };

function Nothing({ filtered, forgotten }: { filtered: boolean; forgotten: boolean }) {
  if (filtered) return <Empty icon={SearchX} title={t("Nothing matches")} />;
  if (forgotten) return <Empty icon={GraduationCap} title={t("Nothing has been forgotten")} />;
  return (
    <Empty icon={GraduationCap} title={t("Nothing is learned yet")}>
      <p>{t("Alfred learns from what people approve and answer.")}</p>
    </Empty>
  );
}

function Lessons({ parameters, forgotten }: { parameters: URLSearchParams; forgotten: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  const query = useLessons(changed(parameters, { limit: `${limit}` }).toString());
  if (!query.data) return <Pending query={query} />;
  const { lessons, total, locked_kinds } = query.data;
  const filtered = parameters.has("search") || parameters.has("kind");
  if (!total) return <Nothing filtered={filtered} forgotten={forgotten} />;
  return (
    <>
      <ul className="card lessons">
        {lessons.map((lesson) => (
          <LessonItem
            key={[lesson.kind, lesson.api, lesson.keys[0], lesson.at].join()}
            lesson={lesson}
            forgotten={forgotten}
            locked={locked_kinds.includes(lesson.kind)}
          />
        ))}
      </ul>
      {limit < Math.min(total, MAX_SHOWN) && (
        <Button tone="quiet" className="more" onClick={() => setLimit(limit + PAGE)}>
          {t("Show more")}
        </Button>
      )}
    </>
  );
}

export function LearnedPage() {
  const [parameters, setParameters] = useSearchParams();
  const change = (changes: Record<string, string>) =>
    setParameters((earlier) => changed(earlier, changes), { replace: true });
  const forgotten = parameters.has("forgotten");
  return (
    <main className="board">
      <title>{`${t("Learned")} · AgentDesk`}</title>
      <header className="bar">
        <h1>{t("Learned")}</h1>
        <Segments
          label={t("Show")}
          options={TABS}
          value={forgotten ? "true" : ""}
          onChange={(forgotten) => change({ forgotten })}
        />
      </header>
      <search className="filters">
        <Search value={parameters.get("search") ?? ""} onChange={(search) => change({ search })} />
        <select
          aria-label={t("Kind")}
          value={parameters.get("kind") ?? ""}
          onChange={({ target }) => change({ kind: target.value })}
        >
          <option value="">{t("Any kind")}</option>
          {Object.entries(KINDS).map(([kind, label]) => (
            <option key={kind} value={kind}>
              {label}
            </option>
          ))}
        </select>
      </search>
      <Lessons key={`${forgotten}`} parameters={parameters} forgotten={forgotten} />
    </main>
  );
}
