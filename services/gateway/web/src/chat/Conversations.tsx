import { useMutation } from "@tanstack/react-query";
import { SquarePen, Trash2, X } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";

import { deleteConversation, useConversations } from "../api/chats";
import type { Conversation } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ago } from "../ui/format";
import { Failure, More, Pending } from "../ui/states";
import { t } from "./texts";

export function Conversations({ current, onClose }: { current?: string; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [doomed, setDoomed] = useState<Conversation | null>(null);
  const query = useConversations();
  const conversations = query.data?.pages.flat();
  const remove = useMutation({
    mutationFn: deleteConversation,
    onSuccess: (_, id) => {
      setDoomed(null);
      if (id === current) navigate("/chat", { replace: true });
    },
  });
  return (
    <aside className="list chats" aria-label={t("Chats")}>
      <header className="bar">
        <IconButton
          icon={X}
          label={t("Close the list")}
          className="narrow-only"
          onClick={onClose}
        />
        <h1>{t("Chats")}</h1>
        <Link href="/chat" className="button">
          <SquarePen /> {t("New")}
        </Link>
      </header>
      <div className="scroll">
        {!conversations && <Pending query={query} />}
        {conversations?.length === 0 && (
          <p className="hint">{t("Your chats will be kept here.")}</p>
        )}
        <ul>
          {conversations?.map((each) => (
            <li key={each.id}>
              <Link href={`/chat/${each.id}`} className="item" aria-current={each.id === current}>
                <strong>{each.title}</strong>
                <span className="muted">{ago(each.updated_at)}</span>
              </Link>
              <IconButton icon={Trash2} label={t("Delete chat")} onClick={() => setDoomed(each)} />
            </li>
          ))}
        </ul>
        <More query={query}>{t("Older chats")}</More>
      </div>
      {doomed && (
        <Dialog title={t("Delete this chat?")} onClose={() => setDoomed(null)}>
          <p className="muted">
            {t("“{title}” leaves your history. Its runs stay under Runs.", { title: doomed.title })}
          </p>
          <Failure error={remove.error} />
          <Button
            tone="danger"
            disabled={remove.isPending}
            onClick={() => remove.mutate(doomed.id)}
          >
            {t("Delete")}
          </Button>
        </Dialog>
      )}
    </aside>
  );
}
