import { useEffect, useRef } from "react";

import { useMessages } from "../api/chats";
import { More, Pending } from "../ui/states";
import { FileChip } from "./FileChip";
import { Reply } from "./Reply";

export function Thread({ id }: { id: string }) {
  const query = useMessages(id);
  const messages = query.data?.pages.toReversed().flat();
  const latest = messages?.at(-1)?.request_id;
  // The scroller is a reversed column, which stays at its end while an answer grows.
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [latest]);
  return (
    <div className="thread" ref={scroller}>
      <div className="messages">
        {!messages && <Pending query={query} />}
        <More query={query}>Earlier messages</More>
        {messages?.map(({ request_id, text, documents }) => (
          <article key={request_id}>
            <div className="asked">
              {documents.map((document, index) => (
                <FileChip key={index} name={document.name} bytes={document.size} />
              ))}
              {text && <p className="lines">{text}</p>}
            </div>
            <Reply id={request_id} latest={request_id === latest} />
          </article>
        ))}
      </div>
    </div>
  );
}
