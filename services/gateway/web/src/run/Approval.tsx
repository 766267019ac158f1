import { Check } from "lucide-react";
import { useEffect, useState } from "react";

import { canApprove, type Decide } from "../api/runs";
import type { Run } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { useKeys } from "../ui/keys";

const READING_MS = 500;

/** False just after a plan appears, so that a press meant for the last one cannot approve it. */
function useSeen(plan: string | null) {
  const [seen, setSeen] = useState<string | null>(null);
  useEffect(() => {
    const timer = window.setTimeout(() => setSeen(plan), READING_MS);
    return () => window.clearTimeout(timer);
  }, [plan]);
  return seen === plan;
}

function Reason(props: { onReject: (reason: string) => void; onClose: () => void }) {
  return (
    <Dialog title="Reject this plan?" onClose={props.onClose}>
      <form
        className="form"
        action={(form) => {
          props.onReject(form.get("reason") as string);
          props.onClose();
        }}
      >
        <p className="muted">The run ends, and what is still planned is not sent.</p>
        <label>
          Reason (optional)
          <input name="reason" maxLength={2000} autoComplete="off" />
        </label>
        <Button type="submit" tone="danger">
          Reject
        </Button>
      </form>
    </Dialog>
  );
}

/** In a chat there are no shortcuts, since several runs can wait on one screen. */
export function Approval({ run, decide, chat }: { run: Run; decide: Decide; chat?: boolean }) {
  const [asking, setAsking] = useState(false);
  const { plan_hash } = run;
  const ready = useSeen(plan_hash) && canApprove(run) && !decide.isPending;
  const approve = () => plan_hash && decide.mutate({ type: "approve", plan_hash });
  const reject = (reason: string) => decide.mutate({ type: "reject", reason, plan_hash });
  useKeys(chat ? {} : { a: ready && approve, r: () => setAsking(true) });
  return (
    <div className="approval">
      <Button
        shortcut={chat ? undefined : "r"}
        disabled={decide.isPending}
        onClick={() => (chat ? reject("") : setAsking(true))}
      >
        Reject
      </Button>
      {!run.resumable && (
        <Button
          tone="primary"
          shortcut={chat ? undefined : "a"}
          disabled={!ready}
          onClick={approve}
        >
          <Check /> {chat ? "Confirm" : "Approve"}
        </Button>
      )}
      {asking && <Reason onReject={reject} onClose={() => setAsking(false)} />}
    </div>
  );
}
