import { useState } from "react";

import { parseJson } from "../api/http";
import type { Decide } from "../api/runs";
import type { Json, Run } from "../api/types";
import { Badge } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/states";
import { DecisionButton } from "./DecisionButton";
import { t } from "./texts";

interface Props {
  run: Run;
  decide: Decide;
  onClose: () => void;
}

export function SettleDialog({ run, decide, onClose }: Props) {
  const [reply, setReply] = useState("");
  const [error, setError] = useState<Error | null>(null);
  const writes = run.calls.filter((call) => call.write);
  function settle(written: boolean) {
    try {
      const parsed = written && reply.trim() ? parseJson<Json>(reply) : null;
      decide.mutate({ type: "settle", written, reply: parsed });
      onClose();
    } catch {
      setError(new Error(t("The reply is not valid JSON.")));
    }
  }
  return (
    <Dialog title={t("Did the write take place?")} onClose={onClose}>
      <div className="form">
        {/* Takes the first focus, so that a stray Enter settles nothing. */}
        <p className="muted" tabIndex={0}>
          {t(
            "Alfred sent it and got no clear answer. Look in {api} first: if you say that it was not written when it was, it can be booked twice.",
            { api: run.target ?? run.api ?? "" },
          )}
        </p>
        {writes.length > 1 && (
          <>
            <p>{t("Answer only for the call whose outcome is unknown.")}</p>
            <ul>
              {writes.map(({ name, label = name, method, path, status }, index) => (
                <li key={index} className="spread">
                  <span>
                    <strong>{label}</strong> <code>{`${method} ${path}`}</code>
                  </span>
                  <Badge status={status} />
                </li>
              ))}
            </ul>
          </>
        )}
        {run.calls.some((call) => call.status === "planned") && (
          <label>
            {t("What later calls need from the reply, as JSON")}
            <textarea rows={3} value={reply} onChange={(event) => setReply(event.target.value)} />
          </label>
        )}
        <Failure error={error} />
        <div className="approval">
          <DecisionButton decide={decide} onClick={() => settle(false)}>
            {t("It was not written")}
          </DecisionButton>
          <DecisionButton decide={decide} onClick={() => settle(true)}>
            {t("It was written")}
          </DecisionButton>
        </div>
      </div>
    </Dialog>
  );
}
