import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download, RotateCw, ZoomIn, ZoomOut } from "lucide-react";
import { useState } from "react";

import { get, runPath } from "../api/http";
import type { Outline, Run } from "../api/types";
import type { Layout } from "../bill/layout";
import { IconButton } from "../ui/Button";
import { shown } from "../ui/format";
import { Pending } from "../ui/states";
import { EInvoice } from "./EInvoice";
import { Page, type Pointing } from "./Page";
import { t } from "./texts";

const ZOOMS = [1, 1.5, 2, 3];

export function Documents({ run, layout, ...pointing }: Pointing & { run: Run; layout?: Layout }) {
  const [{ document, page }, setPlace] = useState({ document: 0, page: 1 });
  const [level, setLevel] = useState(0);
  const [turns, setTurns] = useState<Record<string, number>>({});
  const { marks, lit } = pointing;

  // Turn to the page of the value that a person points at, also if its box is found only later.
  const [followed, setFollowed] = useState<string>();
  if (followed !== lit) {
    const row = lit?.slice(0, lit.lastIndexOf("/"));
    const mark = marks.find(({ key }) => key === lit) ?? marks.find(({ key }) => key === row);
    if (mark || followed) setFollowed(mark && lit);
    if (mark) setPlace({ document: mark.document, page: mark.page });
  }

  const path = `${runPath(run.request_id)}/documents/${document}`;
  const query = useQuery({
    queryKey: ["outline", path],
    queryFn: () => get<Outline>(path),
    staleTime: Infinity,
  });
  const count = query.data?.pages.length ?? 0;
  const size = query.data?.pages[page - 1];
  const sheet = `${document}/${page}`;
  const turn = turns[sheet] ?? query.data?.turns[page] ?? 0;
  const leaf = (step: number) => setPlace({ document, page: page + step });

  return (
    <section className="documents" aria-label={t("Document")}>
      <header>
        {run.documents.length > 1 ? (
          <select
            aria-label={t("Document")}
            value={document}
            onChange={({ target }) => setPlace({ document: Number(target.value), page: 1 })}
          >
            {run.documents.map(({ name }, index) => (
              <option key={index} value={index}>
                {shown(name)}
              </option>
            ))}
          </select>
        ) : (
          <strong>{shown(run.documents[0]?.name ?? "")}</strong>
        )}
        {count > 1 && (
          <>
            <IconButton
              icon={ChevronLeft}
              label={t("Previous page")}
              disabled={page <= 1}
              onClick={() => leaf(-1)}
            />
            <span className="muted">{`${page} / ${count}`}</span>
            <IconButton
              icon={ChevronRight}
              label={t("Next page")}
              disabled={page >= count}
              onClick={() => leaf(1)}
            />
          </>
        )}
        {size && (
          <>
            <IconButton
              icon={ZoomOut}
              label={t("Zoom out")}
              disabled={level === 0}
              onClick={() => setLevel(level - 1)}
            />
            <IconButton
              icon={ZoomIn}
              label={t("Zoom in")}
              disabled={level === ZOOMS.length - 1}
              onClick={() => setLevel(level + 1)}
            />
            <IconButton
              icon={RotateCw}
              label={t("Rotate the page")}
              onClick={() => setTurns({ ...turns, [sheet]: (turn + 1) % 4 })}
            />
          </>
        )}
        <a
          className="button quiet icon"
          href={`${path}/file`}
          aria-label={t("Download")}
          title={t("Download")}
        >
          <Download />
        </a>
      </header>
      <div className="scroll" tabIndex={0}>
        {!query.data && <Pending query={query} />}
        {size && (
          <Page
            key={sheet}
            path={`${path}/pages/${page}`}
            document={document}
            page={page}
            size={size}
            zoom={ZOOMS[level] ?? 1}
            turn={turn}
            {...pointing}
            marks={marks.filter((mark) => mark.document === document && mark.page === page)}
          />
        )}
        {query.data?.text != null && (
          <EInvoice run={run} document={document} layout={layout} text={query.data.text} />
        )}
        {query.data?.truncated && <p className="hint">{t("Download the file to see the rest.")}</p>}
      </div>
    </section>
  );
}
