import { useState } from "react";

import { parseJson } from "../api/http";
import type { Decide } from "../api/runs";
import type { Json, Run } from "../api/types";
import { tokens } from "../run/values";
import { Badge } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { shown } from "../ui/format";
import { Failure } from "../ui/states";
import { DecisionButton } from "./DecisionButton";
import { t } from "./texts";

interface Props {
  run: Run;
  decide: Decide;
  onClose: () => void;
}

/** Return whether a call that is still to be sent takes a value from the reply that was lost. */
function isReplyNeeded({ calls }: Run) {
  const lost = calls.filter(({ status }) => status === "outcome_unknown");
  const links = calls
    .filter(({ status }) => status === "planned")
    .flatMap(({ decisions }) => decisions.filter(({ source }) => source === "reply"));
  return links.some(({ value }) => {
    // A link reads `{{bill/id}}`, and a call that is sent for each row is named `bill/0`.
    const [linked] = tokens(`/${shown(value).slice(2, -2)}`);
    return lost.some(({ name }) => name === linked || name.startsWith(`${linked}/`));
  });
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
        {isReplyNeeded(run) && (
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
