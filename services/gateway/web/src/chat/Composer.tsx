import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Paperclip } from "lucide-react";
import { useRef, useState } from "react";

import { say, upload } from "../api/chats";
import { useSession } from "../api/session";
import type { Message, Session } from "../api/types";
import { IconButton } from "../ui/Button";
import { size } from "../ui/format";
import { Failure } from "../ui/states";
import { useDroppedFiles } from "./dropping";
import { FileChip } from "./FileChip";

function overLimit(files: File[], { max_documents, max_document_bytes }: Session) {
  const large = files.find((file) => file.size > max_document_bytes);
  if (large) return { message: `${large.name} is larger than ${size(max_document_bytes)}.` };
  const message = `A message takes up to ${max_documents} documents.`;
  return files.length > max_documents ? { message } : null;
}

export function Composer(props: { conversation?: string; onSent: (message: Message) => void }) {
  const session = useSession();
  const [text, setText] = useState("");
  const [files, setFiles] = useState<File[]>([]);
  const picker = useRef<HTMLInputElement>(null);
  const attach = (more: FileList | null) => setFiles([...files, ...(more ?? [])]);
  const dragging = useDroppedFiles(attach);
  const send = useMutation({
    mutationFn: async () => say(props.conversation, text, await Promise.all(files.map(upload))),
  });
  const refusal = overLimit(files, session);
  const ready = (text.trim() !== "" || files.length > 0) && !refusal && !send.isPending;

  function submit(event: { preventDefault: () => void }) {
    event.preventDefault();
    if (!ready) return;
    send.mutate(undefined, {
      onSuccess: (message) => {
        setText("");
        setFiles([]);
        props.onSent(message);
      },
    });
  }

  return (
    <div className="composer">
      <Failure error={refusal ?? send.error} />
      <form onSubmit={submit} data-dragging={dragging} aria-busy={send.isPending}>
        <div className="files">
          {files.map((file, index) => (
            <FileChip
              key={index}
              name={file.name}
              bytes={file.size}
              onRemove={() => setFiles(files.toSpliced(index, 1))}
            />
          ))}
        </div>
        <IconButton icon={Paperclip} label="Attach" onClick={() => picker.current?.click()} />
        <textarea
          aria-label="Message"
          placeholder={dragging ? "Drop to attach" : "Message Alfred"}
          rows={1}
          autoFocus={matchMedia("(pointer: fine)").matches}
          maxLength={session.max_message_characters}
          readOnly={send.isPending}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onPaste={({ clipboardData }) => {
            if (!clipboardData.types.includes("text/plain")) attach(clipboardData.files);
          }}
          onKeyDown={(event) => {
            if (event.key === "Escape") event.currentTarget.blur();
            if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) {
              submit(event);
            }
          }}
        />
        <IconButton icon={ArrowUp} label="Send" type="submit" tone="primary" disabled={!ready} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach(target.files);
            target.value = "";
          }}
        />
      </form>
    </div>
  );
}
