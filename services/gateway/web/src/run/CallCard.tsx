import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

import { isWaiting } from "../api/runs";
import type { Call, Json, Run, Status } from "../api/types";
import { Badge } from "../ui/Badge";
import { Code } from "../ui/Code";
import { duration, shown } from "../ui/format";
import { t } from "./callTexts";
import { escape } from "./values";

function statusOf(run: Run, call: Call): Status | "skipped" {
  if (call.error?.code === "rejected") return "rejected";
  if (call.error?.code === "cancelled" && call.status !== "outcome_unknown") return "cancelled";
  if (call.status !== "planned") return call.status;
  return run.status === "running" || (isWaiting(run) && call.write) ? run.status : "planned";
}

function inputOf(call: Call): Record<string, Json> {
  const parameters = Object.entries(call.parameters).filter(([, set]) => Object.keys(set).length);
  return { ...Object.fromEntries(parameters), ...(call.body === null ? {} : { body: call.body }) };
}

function gist(call: Call, labels: Call["labels"] = {}) {
  return Object.entries(inputOf(call))
    .flatMap(([location, part]) => {
      const at = location === "body" ? "" : `/@${location}`;
      const members = part && typeof part === "object" ? Object.entries(part) : [];
      return members.map(
        ([name, value]) => [labels[`${at}/${escape(name)}`] ?? name, value] as const,
      );
    })
    .slice(0, 4)
    .map(([name, value]) => `${name}: ${shown(value).slice(0, 60)}`)
    .join(", ");
}

/** What goes with the call besides its own values. */
function extrasOf(call: Call) {
  const fixed = Object.values(call.fixed_parameters).flatMap((set) => Object.entries(set));
  return [...call.files, ...fixed.map(([name, value]) => `${name}: ${shown(value)}`)].join(", ");
}

interface Props {
  run: Run;
  call: Call;
  /** In plain words, with the API's own names folded away. */
  plain?: boolean;
  children?: ReactNode;
}

/** One call with its input and output. `children` stay in view while those are folded away. */
export function CallCard({ run, call, plain, children }: Props) {
  const status = statusOf(run, call);
  const { reply, error } = call;
  const extras = call.write && extrasOf(call);
  const isSaidBelow = plain && error?.message === run.error?.message;
  const route = plain ? call.api : `${call.method} ${call.path}`;
  return (
    <section className={`call ${status}`} aria-label={call.operation_id}>
      <details onToggle={(event) => event.currentTarget.scrollIntoView({ block: "nearest" })}>
        <summary>
          <ChevronRight className="chevron" />
          {plain && call.label ? <strong>{call.label}</strong> : <code>{call.operation_id}</code>}
          <span className="gist">{children ? route : gist(call, plain ? call.labels : {})}</span>
          {call.seconds !== null && <span className="muted">{duration(call.seconds)}</span>}
          <Badge status={status} />
        </summary>
        <div className="exchange">
          <Code
            label={`${t("Input")} · ${call.api} · ${call.method} ${call.path}`}
            value={inputOf(call)}
          />
          {reply && (
            <Code
              label={[t("Output"), reply.status, reply.blob && t("shortened")]
                .filter(Boolean)
                .join(" · ")}
              value={reply.body ?? t("No content")}
            />
          )}
        </div>
      </details>
      {error && status !== "rejected" && !isSaidBelow && <p className="fault">{error.message}</p>}
      {children}
      {extras && <p className="warning">{t("Goes with it: {extras}", { extras })}</p>}
    </section>
  );
}
