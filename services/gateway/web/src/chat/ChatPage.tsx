import { PanelLeft, SquarePen } from "lucide-react";
import { useEffect, useState } from "react";
import { Redirect, useLocation } from "wouter";

import { useMessages } from "../api/chats";
import { ApiError } from "../api/http";
import { IconButton } from "../ui/Button";
import { useKeys } from "../ui/keys";
import { Composer } from "./Composer";
import { Conversations } from "./Conversations";
import { t } from "./texts";
import { Thread } from "./Thread";
import { Welcome } from "./Welcome";

/** Return whether a narrow screen shows the list. Any link closes it, even one to the same page. */
function useListing() {
  const [listing, setListing] = useState(false);
  useKeys({ Escape: listing && (() => setListing(false)) });
  useEffect(() => {
    const stop = new AbortController();
    // The router announces its own steps as `pushState`.
    for (const name of ["pushState", "popstate"]) {
      window.addEventListener(name, () => setListing(false), { signal: stop.signal });
    }
    return () => stop.abort();
  }, []);
  return [listing, setListing] as const;
}

export function ChatPage({ id }: { id?: string }) {
  const [, navigate] = useLocation();
  const [listing, setListing] = useListing();
  const query = useMessages(id);
  if (query.error instanceof ApiError && query.error.code === "unknown_conversation") {
    return <Redirect to="/chat" replace />;
  }
  return (
    <div className="page" data-shows={listing ? "list" : "main"}>
      <title>{t("Chat · AgentDesk")}</title>
      <Conversations current={id} onClose={() => setListing(false)} />
      <main className="chat">
        <header className="bar narrow-only">
          <IconButton icon={PanelLeft} label={t("Show chats")} onClick={() => setListing(true)} />
          <h2>Alfred</h2>
          <IconButton icon={SquarePen} label={t("New chat")} onClick={() => navigate("/chat")} />
        </header>
        {id ? <Thread key={id} query={query} /> : <Welcome />}
        <Composer
          key={`composer-${id}`}
          conversation={id}
          latest={query.data?.pages[0]?.at(-1)?.request_id}
          onSent={({ conversation }) => conversation !== id && navigate(`/chat/${conversation}`)}
        />
      </main>
    </div>
  );
}
