import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { say, upload } from "../api/chats";
import { ApiError } from "../api/http";
import { useDecide, useRun } from "../api/runs";
import { useSession } from "../api/session";
import { openQuestion, readAnswer } from "./answering";
import { useDraft } from "./drafts";
import { t } from "./texts";

/** Return the draft and what sends it: as the answer to the latest run's question, or as a run. */
export function useSending(conversation: string | undefined, latest = "") {
  const { labels } = useSession();
  const draft = useDraft(conversation);
  const run = useRun(latest, { fetch: false }).data;
  const decide = useDecide(latest);
  const [dismissed, setDismissed] = useState("");
  const asking = `${latest}:${run?.revision}`;
  const isRequest = dismissed === asking || draft.files.length > 0;
  const question = isRequest ? undefined : openQuestion(run, labels);

  const send = useMutation({
    mutationFn: async () => {
      const { text, files, key } = draft;
      const reading = question && readAnswer(question, text);
      if (reading?.kind === "unclear") {
        throw new Error(
          t(
            "That does not answer the question. Use its form above, or send this as a new request.",
          ),
        );
      }
      if (question && reading?.kind === "answer") {
        await decide.mutateAsync({ type: "answer", values: { [question.pointer]: reading.value } });
        return null;
      }
      const documents = await Promise.all(files.map(upload));
      const message = { text, documents, idempotency_key: key };
      return say({ ...message, conversation }).catch((error: unknown) => {
        // The chat was deleted in another tab, so the message begins a new one.
        if (error instanceof ApiError && error.code === "unknown_conversation") return say(message);
        throw error;
      });
    },
    onSuccess: draft.clear,
  });

  function dismiss() {
    setDismissed(asking);
    send.reset();
  }

  return { draft, question, dismiss, send };
}
