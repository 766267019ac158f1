import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";

import { get, runPath } from "../api/http";
import type { ModelCall, Run } from "../api/types";
import { CallCard } from "../run/CallCard";
import { usageOf } from "../run/usage";
import { Code } from "../ui/Code";
import { dollars, duration, moment, sentence, who } from "../ui/format";
import { Failure } from "../ui/states";

function Figures({ run }: { run: Run }) {
  const { tokens, cost, modelSeconds, apiSeconds } = usageOf(run);
  const figures = {
    Elapsed: duration((run.audit.at(-1)?.at ?? 0) - (run.audit[0]?.at ?? 0)),
    "API time": duration(apiSeconds),
    "Model time": duration(modelSeconds),
    Tokens: tokens.toLocaleString(),
    Cost: cost ?? "Unknown",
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
  const tokens = `${call.input_tokens.toLocaleString()} in, ${call.output_tokens.toLocaleString()} out`;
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
        <Code label="Prompt" value={call.prompt ?? ""} />
        <Code label="Answer" value={call.answer ?? ""} />
      </div>
    </details>
  );
}

export function Timeline({ run }: { run: Run }) {
  // Streams leave the prompts out.
  const log = useQuery({
    queryKey: ["log", run.request_id, run.model_calls.length],
    queryFn: () => get<Run>(runPath(run.request_id)),
    placeholderData: keepPreviousData,
    enabled: run.model_calls.length > 0,
  });
  return (
    <div className="timeline scroll">
      <div>
        <Figures run={run} />
        <h3>Audit trail</h3>
        <ol className="audit">
          {run.audit.map(({ at, event, by, detail }, index) => (
            <li key={index}>
              <p>
                <strong>{sentence(event)}</strong> <span className="muted">by {who(by)}</span>
              </p>
              <time className="muted">{moment(at)}</time>
              {detail && <p className="detail lines">{detail}</p>}
            </li>
          ))}
        </ol>
        {run.calls.length > 0 && <h3>API calls</h3>}
        {run.calls.map((call, index) => (
          <CallCard key={index} run={run} call={call} />
        ))}
        {run.model_calls.length > 0 && <h3>Model calls</h3>}
        <Failure error={log.error} />
        {(log.data ?? run).model_calls.map((call, index) => (
          <ModelCard key={index} call={call} />
        ))}
        <p className="ids muted">
          Run <code>{run.request_id}</code>
          <br />
          Correlation id <code>{run.correlation_id}</code>
        </p>
      </div>
    </div>
  );
}
