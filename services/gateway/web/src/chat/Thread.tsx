import { useEffect, useRef } from "react";

import type { useMessages } from "../api/chats";
import { More, Pending } from "../ui/states";
import { FileChip } from "./FileChip";
import { Reply } from "./Reply";
import { t } from "./texts";

export function Thread({ query }: { query: ReturnType<typeof useMessages> }) {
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
        <More query={query}>{t("Earlier messages")}</More>
        {messages?.map(({ request_id, text, documents }) => (
          <article key={request_id}>
            <div className="asked">
              {documents.map((document, index) => (
                <FileChip key={index} name={document.name} bytes={document.size} />
              ))}
              {text && <p className="lines">{text}</p>}
            </div>
            <Reply id={request_id} />
          </article>
        ))}
      </div>
    </div>
  );
}
