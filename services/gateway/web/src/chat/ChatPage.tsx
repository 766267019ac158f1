import { PanelLeft, SquarePen } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";

import { IconButton } from "../ui/Button";
import { Composer } from "./Composer";
import { Conversations } from "./Conversations";
import { Thread } from "./Thread";
import { Welcome } from "./Welcome";

export function ChatPage({ id }: { id?: string }) {
  const [, navigate] = useLocation();
  const [listing, setListing] = useState(false);
  return (
    <div className="page" data-shows={listing ? "list" : "main"}>
      <title>Chat · AgentDesk</title>
      <Conversations current={id} onChosen={() => setListing(false)} />
      <main className="chat">
        <header className="bar narrow-only">
          <IconButton icon={PanelLeft} label="Show chats" onClick={() => setListing(true)} />
          <h2>Alfred</h2>
          <IconButton icon={SquarePen} label="New chat" onClick={() => navigate("/chat")} />
        </header>
        {id ? <Thread key={id} id={id} /> : <Welcome />}
        <Composer
          key={`composer-${id}`}
          conversation={id}
          onSent={({ conversation }) => conversation !== id && navigate(`/chat/${conversation}`)}
        />
      </main>
    </div>
  );
}
