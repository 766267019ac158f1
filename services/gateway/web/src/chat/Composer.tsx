import { ArrowUp, Paperclip, X } from "lucide-react";
import { useRef } from "react";

import { useSession } from "../api/session";
import type { Message, Session } from "../api/types";
import { Button, IconButton } from "../ui/Button";
import { FileInput } from "../ui/FileInput";
import { size } from "../ui/format";
import { Failure, Notice } from "../ui/states";
import { useDroppedFiles } from "./dropping";
import { FileChip } from "./FileChip";
import { useSending } from "./sending";
import { t } from "./texts";

const NAMED_FILES = 2;

interface Props {
  conversation?: string;
  /** The id of the conversation's latest run. */
  latest?: string;
  onSent: (message: Message) => void;
}

function overLimit(files: File[], { max_documents, max_document_bytes }: Session) {
  const large = files.find((file) => file.size > max_document_bytes);
  if (large) {
    const limit = size(max_document_bytes);
    return { message: t("{name} is larger than {limit}.", { name: large.name, limit }) };
  }
  const message = t("A message takes up to {limit} documents, and this one has {count}.", {
    limit: max_documents,
    count: files.length,
  });
  return files.length > max_documents ? { message } : null;
}

export function Composer({ conversation, latest, onSent }: Props) {
  const session = useSession();
  const { draft, question, dismiss, send } = useSending(conversation, latest);
  const { text, files, lost } = draft;
  const lostNames = lost.slice(0, NAMED_FILES).join(", ") + (lost[NAMED_FILES] ? ", …" : "");
  const picker = useRef<HTMLInputElement>(null);
  const setFiles = (next: File[]) => send.isPending || draft.change({ files: next });
  const attach = (more: FileList | null) => setFiles([...files, ...(more ?? [])]);
  const dragging = useDroppedFiles(attach);
  const refusal = overLimit(files, session);
  const ready = (text.trim() !== "" || files.length > 0) && !refusal && !send.isPending;
  const prompt = question ? t("Your answer") : t("Message Alfred");

  function submit(event: { preventDefault: () => void }) {
    event.preventDefault();
    if (ready) send.mutate(undefined, { onSuccess: (message) => message && onSent(message) });
  }

  return (
    <div className="composer">
      <Failure error={refusal ?? send.error} />
      {lost.length > 0 && (
        <Notice tone="warn">
          <p>{t("The page was reloaded. Attach again: {names}", { names: lostNames })}</p>
          <Button onClick={() => draft.change({ lost: [] })}>{t("Leave out")}</Button>
        </Notice>
      )}
      <form onSubmit={submit} data-dragging={dragging} aria-busy={send.isPending}>
        {question && (
          <div className="answering">
            <span id="answering">{t("Answering: {question}", { question: question.label })}</span>
            <IconButton icon={X} label={t("Send as a new request")} onClick={dismiss} />
          </div>
        )}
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
        <IconButton icon={Paperclip} label={t("Attach")} onClick={() => picker.current?.click()} />
        <textarea
          aria-label={t("Message")}
          aria-describedby={question && "answering"}
          placeholder={dragging ? t("Drop to attach") : prompt}
          rows={1}
          autoFocus={matchMedia("(pointer: fine)").matches}
          maxLength={session.max_message_characters}
          readOnly={send.isPending}
          value={text}
          onChange={(event) => draft.change({ text: event.target.value })}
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
        <IconButton
          icon={ArrowUp}
          label={t("Send")}
          type="submit"
          tone="primary"
          disabled={!ready}
        />
        <FileInput ref={picker} onFiles={attach} />
      </form>
    </div>
  );
}
