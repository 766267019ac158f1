import { useMutation } from "@tanstack/react-query";
import { SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";

import { deleteConversation, useConversations } from "../api/chats";
import type { Conversation } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ago } from "../ui/format";
import { Failure, More, Pending } from "../ui/states";

export function Conversations({ current, onChosen }: { current?: string; onChosen: () => void }) {
  const [, navigate] = useLocation();
  const [doomed, setDoomed] = useState<Conversation | null>(null);
  const query = useConversations();
  const conversations = query.data?.pages.flat();
  const remove = useMutation({
    mutationFn: deleteConversation,
    onSuccess: (_, id) => {
      setDoomed(null);
      if (id === current) navigate("/chat");
    },
  });
  return (
    <aside className="list" aria-label="Chats">
      <header className="bar">
        <h1>Chats</h1>
        <Link href="/chat" className="button" onClick={onChosen}>
          <SquarePen /> New
        </Link>
      </header>
      <div className="scroll">
        {!conversations && <Pending query={query} />}
        {conversations?.length === 0 && <p className="hint">Your chats will be kept here.</p>}
        <ul>
          {conversations?.map((each) => (
            <li key={each.id}>
              <Link
                href={`/chat/${each.id}`}
                className="item"
                aria-current={each.id === current}
                onClick={onChosen}
              >
                <strong>{each.title}</strong>
                <span className="muted">{ago(each.updated_at)}</span>
              </Link>
              <IconButton icon={Trash2} label="Delete chat" onClick={() => setDoomed(each)} />
            </li>
          ))}
        </ul>
        <More query={query}>Older chats</More>
      </div>
      {doomed && (
        <Dialog title="Delete this chat?" onClose={() => setDoomed(null)}>
          <p className="muted">“{doomed.title}” leaves your history. Its runs stay under Runs.</p>
          <Failure error={remove.error} />
          <Button tone="danger" onClick={() => remove.mutate(doomed.id)}>
            Delete
          </Button>
        </Dialog>
      )}
    </aside>
  );
}
