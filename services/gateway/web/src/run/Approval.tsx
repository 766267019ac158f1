import { Check, Users } from "lucide-react";
import { useState } from "react";

import { canApprove, type Decide } from "../api/runs";
import { useSession } from "../api/session";
import type { Run } from "../api/types";
import { DecisionButton } from "../questions/DecisionButton";
import { useUnchangedFor } from "../questions/delay";
import { ReasonDialog } from "../questions/ReasonDialog";
import { t } from "../questions/texts";
import { useKeys } from "../ui/keys";

const READING_MS = 500;

function approvalsOf({ approved_by: [name] }: Run, isOwn: boolean) {
  if (isOwn) return t("You have approved. A colleague must give the second approval.");
  if (name) return t("{name} has approved. Yours is the second approval.", { name });
  return t("This amount needs the approval of two people.");
}

/** In a chat there are no shortcuts, since several runs can wait on one screen. */
export function Approval({ run, decide, chat }: { run: Run; decide: Decide; chat?: boolean }) {
  const [asking, setAsking] = useState(false);
  const { plan_hash } = run;
  const hasApproved = run.approved_by.includes(useSession().name);
  // A press that was meant for the last plan must not approve one that has just appeared.
  const isSeen = useUnchangedFor(READING_MS, plan_hash);
  const ready =
    isSeen && canApprove(run) && !hasApproved && !decide.isPending && !decide.isDrafting;
  const approve = () => plan_hash && decide.mutate({ type: "approve", plan_hash });
  const reject = (reason: string) => decide.mutate({ type: "reject", reason, plan_hash });
  useKeys(chat || run.resumable ? {} : { a: ready && approve, r: () => setAsking(true) });
  if (run.resumable) return null;
  return (
    <>
      {canApprove(run) && run.approvals_needed > 1 && (
        <p className="approvers" role="status">
          <Users /> {approvalsOf(run, hasApproved)}
        </p>
      )}
      <div className="approval">
        <DecisionButton
          decide={decide}
          shortcut={chat ? undefined : "r"}
          onClick={() => (chat ? reject("") : setAsking(true))}
        >
          {t("Reject")}
        </DecisionButton>
        <DecisionButton
          decide={decide}
          tone="primary"
          shortcut={chat ? undefined : "a"}
          disabled={!ready}
          onClick={approve}
        >
          <Check /> {chat ? t("Confirm") : t("Approve")}
        </DecisionButton>
        {asking && (
          <ReasonDialog
            title={t("Reject this plan?")}
            action={t("Reject")}
            onConfirm={reject}
            onClose={() => setAsking(false)}
          />
        )}
      </div>
    </>
  );
}
