import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download, ZoomIn, ZoomOut } from "lucide-react";
import { useState } from "react";

import { get, runPath } from "../api/http";
import type { Outline, Run } from "../api/types";
import { marksOf } from "../run/values";
import { IconButton } from "../ui/Button";
import { shown } from "../ui/format";
import { Pending } from "../ui/states";
import { Page, type Pointing } from "./Page";
import { Text } from "./Text";

export function Documents({ run, ...pointing }: Pointing & { run: Run }) {
  const [{ document, page }, setPlace] = useState({ document: 0, page: 1 });
  const [zoomed, setZoomed] = useState(false);
  const marks = marksOf(run);

  // Turn to the page of the value that a person points at.
  const [followed, setFollowed] = useState(pointing.lit);
  if (followed !== pointing.lit) {
    setFollowed(pointing.lit);
    const source = marks.find((mark) => mark.name === pointing.lit)?.source;
    if (source && !pointing.picking)
      setPlace({ document: source.document, page: source.page ?? 1 });
  }

  const path = `${runPath(run.request_id)}/documents/${document}`;
  const query = useQuery({
    queryKey: ["outline", path],
    queryFn: () => get<Outline>(path),
    staleTime: Infinity,
  });
  const count = query.data?.pages.length ?? 0;
  const size = query.data?.pages[page - 1];
  const turn = (step: number) => setPlace({ document, page: page + step });

  return (
    <section className="documents" aria-label="Document">
      <header>
        {run.documents.length > 1 ? (
          <select
            aria-label="Document"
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
              label="Previous page"
              disabled={page <= 1}
              onClick={() => turn(-1)}
            />
            <span className="muted">{`${page} / ${count}`}</span>
            <IconButton
              icon={ChevronRight}
              label="Next page"
              disabled={page >= count}
              onClick={() => turn(1)}
            />
          </>
        )}
        {size && (
          <IconButton
            icon={zoomed ? ZoomOut : ZoomIn}
            label={zoomed ? "Fit the page" : "Enlarge"}
            onClick={() => setZoomed(!zoomed)}
          />
        )}
        <a
          className="button quiet icon"
          href={`${path}/file`}
          aria-label="Download"
          title="Download"
        >
          <Download />
        </a>
      </header>
      <div className="scroll" data-zoomed={zoomed} tabIndex={0}>
        {!query.data && <Pending query={query} />}
        {size && (
          <Page
            key={`${document}/${page}`}
            path={`${path}/pages/${page}`}
            document={document}
            page={page}
            size={size}
            marks={marks.filter(
              ({ source }) => source.document === document && source.page === page,
            )}
            {...pointing}
          />
        )}
        {query.data?.text != null && <Text text={query.data.text} />}
        {query.data?.truncated && <p className="hint">Download the file to see the rest.</p>}
      </div>
    </section>
  );
}
