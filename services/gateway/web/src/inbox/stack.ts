/** Turns a stack of files into one run each, one after the other. */

import { createContext, use, useEffect, useRef, useState } from "react";

import { queries } from "../api/cache";
import { upload } from "../api/chats";
import { ApiError, post } from "../api/http";
import type { Run } from "../api/types";
import { size } from "../ui/format";
import { t } from "./texts";

const PAUSE_MS = 2000;
const TRIES = 4;
const LIST_REFRESH_MS = 1000;

export type Task = { intent: string } | { api: string; operation: string };

export interface Sheet {
  /** The `request_id` of every try, so that a lost reply cannot start a second run. */
  id: string;
  file: File;
  task: Task;
  state: "queued" | "held" | "started" | "failed";
  problem?: string;
  /** By the server's clock. */
  startedAt?: number;
}

const newId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

const isOpen = (sheet: Sheet) => sheet.state === "queued" || sheet.state === "held";

/** Return the request's answer. The rate limit is waited out, and an outage is tried a few times. */
async function patiently<T>(request: () => Promise<T>, signal: AbortSignal, onHeld: () => void) {
  for (let failures = 0; ;) {
    signal.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      if (status === 429) onHeld();
      else if ((status > 0 && status < 500) || ++failures >= TRIES) throw error;
      await new Promise((resume) => window.setTimeout(resume, PAUSE_MS));
    }
  }
}

/** Return when the run began. */
async function send({ id, file, task }: Sheet, signal: AbortSignal, onHeld: () => void) {
  const document = await patiently(() => upload(file), signal, onHeld);
  const submission = { request_id: id, documents: [document], split: true, ...task };
  const run = await patiently(() => post<Run>("/api/runs", submission), signal, onHeld);
  return run.audit[0]?.at;
}

/** The stack lives in the shell, so that it goes on while a person looks at other pages. */
export function useNewStack(maxBytes: number) {
  const [sheets, setSheets] = useState<Sheet[]>([]);
  const turn = useRef(Promise.resolve());
  const stop = useRef(new AbortController());
  const refresh = useRef(0);
  const busy = sheets.some(isOpen);

  useEffect(() => () => stop.current.abort(), []);
  useEffect(() => {
    if (!busy) return;
    const warn = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [busy]);

  function mark({ id }: Sheet, state: Sheet["state"], more?: Partial<Sheet>) {
    setSheets((all) => all.map((each) => (each.id === id ? { ...each, state, ...more } : each)));
  }

  function refreshSoon() {
    refresh.current ||= window.setTimeout(() => {
      refresh.current = 0;
      void queries.invalidateQueries({ queryKey: ["runs"] });
    }, LIST_REFRESH_MS);
  }

  function enqueue(sheet: Sheet) {
    if (stop.current.signal.aborted) stop.current = new AbortController();
    const { signal } = stop.current;
    mark(sheet, "queued");
    turn.current = turn.current.then(async () => {
      try {
        if (sheet.file.size > maxBytes)
          throw new Error(t("It is over {size}.", { size: size(maxBytes) }));
        const startedAt = await send(sheet, signal, () => mark(sheet, "held"));
        mark(sheet, "started", { startedAt });
        refreshSoon();
      } catch (error) {
        mark(sheet, "failed", {
          problem: signal.aborted ? t("Stopped.") : (error as Error).message,
        });
      }
    });
  }

  return {
    sheets,
    busy,
    add(files: File[], task: Task) {
      const added = files.map((file): Sheet => ({ id: newId(), file, task, state: "queued" }));
      setSheets((all) => [...all, ...added]);
      added.forEach(enqueue);
    },
    retry: () => sheets.filter((sheet) => sheet.state === "failed").forEach(enqueue),
    stop: () => stop.current.abort(),
    clear: () => setSheets([]),
  };
}

type Stack = ReturnType<typeof useNewStack>;

export const StackContext = createContext<Stack | null>(null);
export const useStack = () => use(StackContext) as Stack;
