import "../styles/questions.css";

import { useQuery } from "@tanstack/react-query";
import { Columns2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { ApiError, get, runPath } from "../api/http";
import { useRun } from "../api/runs";
import type { Outline } from "../api/types";
import { layoutOf } from "../bill/layout";
import { useLayouts } from "../bill/queries";
import { EInvoice } from "../review/EInvoice";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Pending } from "../ui/states";
import { runLink } from "./links";
import { t } from "./texts";

function Readable({ id, text }: { id: string; text: string }) {
  const run = useRun(id, { fetch: false }).data;
  const layouts = useLayouts().data;
  return (
    run && (
      <EInvoice run={run} document={0} layout={layouts && layoutOf(layouts, run)} text={text} />
    )
  );
}

function Sheet({ run, caption, whole }: { run: string; caption: string; whole: boolean }) {
  const path = `${runPath(run)}/documents/0`;
  const query = useQuery({
    queryKey: ["outline", path],
    queryFn: () => get<Outline>(path),
    staleTime: Infinity,
  });
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <div tabIndex={0} role="group" aria-label={caption}>
        {!query.data && <Pending query={query} />}
        {query.data?.pages.slice(0, whole ? undefined : 1).map(([width, height], index) => (
          <img
            key={index}
            src={`${path}/pages/${index + 1}`}
            alt={t("{document}, sheet {page}", { document: caption, page: index + 1 })}
            loading="lazy"
            style={{ aspectRatio: width / height }}
          />
        ))}
        {query.data?.text != null && <Readable id={run} text={query.data.text} />}
      </div>
    </figure>
  );
}

/** The pages of a run and of the first run with its document, for one who may see that run. */
export function SideBySide({ own, first }: { own: string; first: string }) {
  const { data: earlier, error } = useRun(first, { fetch: true });
  const current = useRun(own, { fetch: false }).data;
  const [enlarged, setEnlarged] = useState(false);
  if (error instanceof ApiError && error.code === "unknown_run") {
    return (
      <p className="muted">
        {t("The first run is a colleague's. Someone with the role approver can open it.")}
      </p>
    );
  }
  const hasPages = !!earlier?.documents.length && !!current?.documents.length;
  const sheets = (whole: boolean) => (
    <div className="sheets">
      <Sheet run={own} caption={t("This document")} whole={whole} />
      <Sheet run={first} caption={t("The first document")} whole={whole} />
    </div>
  );
  return (
    <>
      {hasPages && sheets(false)}
      <p className="spread">
        {(earlier || error) && <Link href={runLink(first)}>{t("Open the first run")}</Link>}
        {hasPages && (
          <Button tone="quiet" onClick={() => setEnlarged(true)}>
            <Columns2 /> {t("Enlarge both")}
          </Button>
        )}
      </p>
      {enlarged && (
        <Dialog title={t("Both documents")} onClose={() => setEnlarged(false)}>
          {sheets(true)}
        </Dialog>
      )}
    </>
  );
}
