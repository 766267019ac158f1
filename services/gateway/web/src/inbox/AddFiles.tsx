import { FilePlus } from "lucide-react";
import { useRef, useState } from "react";

import { BOOKING_INTENT } from "../api/runs";
import { useSession } from "../api/session";
import { useDroppedFiles } from "../chat/dropping";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { FileInput } from "../ui/FileInput";
import { shown } from "../ui/format";
import { type Task, useStack } from "./stack";
import { t } from "./texts";

const BOOK: Task = { intent: BOOKING_INTENT };
const NAMED_FILES = 3;

function Start({ files, onClose }: { files: File[]; onClose: () => void }) {
  const { name, apis, labels } = useSession();
  const stack = useStack();
  const preference = `task:${name}`;
  const names = files.slice(0, NAMED_FILES).map((file) => shown(file.name));
  const count = files.length;
  return (
    <Dialog
      title={count === 1 ? t("Add one file") : t("Add {count} files", { count })}
      onClose={onClose}
    >
      <form
        className="form"
        action={(form) => {
          const task = form.get("task") as string;
          localStorage.setItem(preference, task);
          stack.add(files, JSON.parse(task) as Task);
          onClose();
        }}
      >
        <p className="muted">{names.join(", ") + (count > NAMED_FILES ? ", …" : "")}</p>
        <label>
          {t("What to do with each")}
          <select name="task" defaultValue={localStorage.getItem(preference) ?? undefined}>
            <option value={JSON.stringify(BOOK)}>{t("Book it as a supplier's invoice")}</option>
            {Object.entries(apis).map(([api, operations]) => (
              <optgroup key={api} label={api}>
                {operations.map((operation) => (
                  <option key={operation} value={JSON.stringify({ api, operation })}>
                    {labels[operation]}
                  </option>
                ))}
              </optgroup>
            ))}
          </select>
        </label>
        <p className="muted">
          {t("Each document gets a run. Those that need you come to the inbox.")}
        </p>
        <Button type="submit" tone="primary">
          {t("Start")}
        </Button>
      </form>
    </Dialog>
  );
}

export function AddFiles() {
  const [files, setFiles] = useState<File[]>([]);
  const input = useRef<HTMLInputElement>(null);
  const take = (added: FileList | null) => setFiles([...files, ...(added ?? [])]);
  const dragging = useDroppedFiles(take);
  return (
    <>
      <Button onClick={() => input.current?.click()}>
        <FilePlus /> {t("Add files")}
      </Button>
      <FileInput ref={input} onFiles={take} />
      {dragging && <div className="drop-veil">{t("Drop files here to get a run for each.")}</div>}
      {files.length > 0 && <Start files={files} onClose={() => setFiles([])} />}
    </>
  );
}
