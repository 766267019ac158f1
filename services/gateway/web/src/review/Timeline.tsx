import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";

import { get, runPath } from "../api/http";
import type { ModelCall, Run } from "../api/types";
import type { Layout } from "../bill/layout";
import { CallCard } from "../run/CallCard";
import { usageOf } from "../run/usage";
import { Code } from "../ui/Code";
import { decimal, dollars, duration, moment, sentence, who } from "../ui/format";
import { Failure } from "../ui/states";
import { Changes } from "./Changes";
import { eventName, t } from "./texts";

/** Its own steps name nobody, since "Needs approval by alfred" would mislead. */
const ALFRED = "alfred";

/** A chat that wrote and then met an error is stored as succeeded, with the error as its detail. */
const shownEvent = (event: string, detail?: string) =>
  event === "succeeded" && detail ? "broke_off" : event;

function Figures({ run }: { run: Run }) {
  const { tokens, cost, modelSeconds, apiSeconds } = usageOf(run);
  const figures = {
    [t("Elapsed")]: duration((run.audit.at(-1)?.at ?? 0) - (run.audit[0]?.at ?? 0)),
    [t("API time")]: duration(apiSeconds),
    [t("Model time")]: duration(modelSeconds),
    [t("Tokens")]: decimal(tokens),
    [t("Cost")]: cost ?? t("Unknown"),
  };
  return (
    <dl className="figures">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

function ModelCard({ call }: { call: ModelCall }) {
  const tokens = t("{input} in, {output} out", {
    input: call.input_tokens,
    output: call.output_tokens,
  });
  return (
    <details className="call">
      <summary>
        <ChevronRight className="chevron" />
        <code>{call.purpose}</code>
        <span className="gist">{`${call.model} · ${tokens}`}</span>
        <span className="muted">{duration(call.seconds)}</span>
        {call.cost_usd !== null && <span className="muted">{dollars(call.cost_usd)}</span>}
      </summary>
      <div className="exchange">
        <Code label={t("Prompt")} value={call.prompt ?? ""} />
        <Code label={t("Answer")} value={call.answer ?? ""} />
      </div>
    </details>
  );
}

export function Timeline({ run, layout }: { run: Run; layout?: Layout }) {
  // Streams leave the prompts out.
  const log = useQuery({
    queryKey: ["log", run.request_id, run.model_calls.length],
    queryFn: () => get<Run>(runPath(run.request_id)),
    placeholderData: keepPreviousData,
    enabled: run.model_calls.length > 0,
  });
  return (
    <div className="timeline scroll" tabIndex={0}>
      <div>
        <Figures run={run} />
        <h3>{t("Audit trail")}</h3>
        <ol className="audit">
          {run.audit.map(({ at, event, by, detail, changes }, index) => (
            <li key={index}>
              <p>
                <strong>{eventName(sentence(shownEvent(event, detail)))}</strong>{" "}
                {by !== ALFRED && (
                  <span className="muted">{t("by {name}", { name: who(by) })}</span>
                )}
              </p>
              <time className="muted">{moment(at)}</time>
              {changes ? (
                <Changes changes={changes} layout={layout} />
              ) : (
                detail && <p className="detail lines">{detail}</p>
              )}
            </li>
          ))}
        </ol>
        {run.calls.length > 0 && <h3>{t("API calls")}</h3>}
        {run.calls.map((call, index) => (
          <CallCard key={index} run={run} call={call} />
        ))}
        {run.model_calls.length > 0 && <h3>{t("Model calls")}</h3>}
        <Failure error={log.error} />
        {(log.data ?? run).model_calls.map((call, index) => (
          <ModelCard key={index} call={call} />
        ))}
        <p className="ids muted">
          {t("Run")} <code>{run.request_id}</code>
          <br />
          {t("Correlation id")} <code>{run.correlation_id}</code>
        </p>
      </div>
    </div>
  );
}
