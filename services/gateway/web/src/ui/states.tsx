import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { ApiError, reachable } from "../api/http";
import { Button } from "./Button";
import { t } from "./texts";

const ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };
export type Tone = keyof typeof ICONS;

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error }: { error: { message: string } | null }) {
  const isBack = reachable.usePart(Boolean);
  if (isBack && error instanceof ApiError && error.code === "offline") {
    return (
      <Notice tone="info">
        {t("The connection is back. If this did not go through, try again.")}
      </Notice>
    );
  }
  return error && <Notice tone="bad">{error.message}</Notice>;
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <props.icon />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** Stands in for a query's data: placeholders while it loads, then the reason why it did not. */
export function Pending({ query }: { query: { error: Error | null; refetch: () => unknown } }) {
  if (query.error) {
    return (
      <Empty icon={CircleAlert} title={t("This could not be loaded")}>
        <p role="alert">{query.error.message}</p>
        <Button onClick={() => query.refetch()}>{t("Try again")}</Button>
      </Empty>
    );
  }
  return (
    <div className="skeleton" role="status" aria-label={t("Loading")}>
      <i />
      <i />
      <i />
    </div>
  );
}

interface Paged {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function More({ query, children }: { query: Paged; children: ReactNode }) {
  if (!query.hasNextPage) return null;
  return (
    <Button
      tone="quiet"
      className="more"
      disabled={query.isFetchingNextPage}
      onClick={() => query.fetchNextPage()}
    >
      {children}
    </Button>
  );
}
