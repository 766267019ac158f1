import { useState } from "react";

import { parseJson } from "../api/http";
import type { Decide } from "../api/runs";
import type { Json, Run } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/states";

interface Props {
  run: Run;
  decide: Decide;
}

function Settle({ run, decide, onClose }: Props & { onClose: () => void }) {
  const [reply, setReply] = useState("");
  const [error, setError] = useState<Error | null>(null);
  function settle(written: boolean) {
    try {
      const parsed = written && reply.trim() ? parseJson<Json>(reply) : null;
      decide.mutate({ type: "settle", written, reply: parsed });
      onClose();
    } catch {
      setError(new Error("The reply is not valid JSON."));
    }
  }
  return (
    <Dialog title="Did the write take place?" onClose={onClose}>
      <div className="form">
        {/* Takes the first focus, so that a stray Enter settles nothing. */}
        <p className="muted" tabIndex={0}>
          Alfred sent it and got no clear answer. Look in {run.target ?? run.api} first: if you say
          that it was not written when it was, it can be booked twice.
        </p>
        {run.calls.some((call) => call.status === "planned") && (
          <label>
            What later calls need from the reply, as JSON
            <textarea rows={3} value={reply} onChange={(event) => setReply(event.target.value)} />
          </label>
        )}
        <Failure error={error} />
        <div className="approval">
          <Button onClick={() => settle(false)}>It was not written</Button>
          <Button onClick={() => settle(true)}>It was written</Button>
        </div>
      </div>
    </Dialog>
  );
}

/** What a person can do about a run that stopped short. */
export function Recovery({ run, decide }: Props) {
  const [settling, setSettling] = useState(false);
  if (run.status === "outcome_unknown") {
    return (
      <>
        <Button tone="primary" disabled={decide.isPending} onClick={() => setSettling(true)}>
          Settle…
        </Button>
        {settling && <Settle run={run} decide={decide} onClose={() => setSettling(false)} />}
      </>
    );
  }
  if (!run.resumable) return null;
  return (
    <Button
      tone="primary"
      disabled={decide.isPending}
      onClick={() => decide.mutate({ type: "resume" })}
    >
      Resume
    </Button>
  );
}
