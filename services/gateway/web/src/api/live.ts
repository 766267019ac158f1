/**
 * Keeps runs current over one connection, because a browser allows only six to a host. Of several
 * tabs, the one last used holds it, the other visible ones poll, and hidden ones do nothing.
 */

import { useEffect } from "react";

import { checkSession, keepRun, queries } from "./cache";
import { parseJson } from "./http";
import { store } from "./store";
import type { Problem, Run } from "./types";

const MAX_RUNS = 100;
const PAUSE_MS = 2000;

interface Live {
  texts: Record<number, string>;
  refusal: Problem | null;
}

const NOTHING: Live = { texts: {}, refusal: null };

const lives = store<Record<string, Live>>({});
const interrupted = store(false);
/** A run's id, once for each component that follows it. */
const followed: string[] = [];
const tabs = new BroadcastChannel("live");

let source: EventSource | null = null;
/** The runs of `source` that have not ended. */
let open = new Set<string>();
let holdsStream = true;
let timer: number | undefined;

const liveOf = (id: string) => lives.get()[id] ?? NOTHING;
const update = (id: string, change: Partial<Live>) =>
  lives.set({ ...lives.get(), [id]: { ...liveOf(id), ...change } });

function disconnect() {
  source?.close();
  source = null;
}

function connectIn(milliseconds: number) {
  window.clearTimeout(timer);
  timer = window.setTimeout(connect, milliseconds);
}

function pause() {
  disconnect();
  connectIn(PAUSE_MS);
}

function ended(id: string) {
  open.delete(id);
  if (!open.size) pause();
}

function connect() {
  const ids = [...new Set(followed)].filter((id) => !liveOf(id).refusal).slice(-MAX_RUNS);
  const needed = ids.length > 0 && !document.hidden;
  if (needed && source && ids.every((id) => open.has(id))) return;
  disconnect();
  if (!needed) return;
  open = new Set(ids);
  const query = new URLSearchParams(ids.map((id) => ["run", id]));
  if (holdsStream) tabs.postMessage("taken");
  else query.set("once", "true");
  const events = (source = new EventSource(`/api/events?${query}`));
  const on = <Data>(name: string, hear: (data: Data & { request_id: string }) => void) =>
    events.addEventListener(name, (event) => hear(parseJson(event.data)));
  events.onopen = () => interrupted.set(false);
  events.onerror = () => {
    interrupted.set(true);
    // A refusal's status cannot be read here, and the session may be the cause.
    if (events.readyState === EventSource.CLOSED) checkSession();
    pause();
  };
  on<Run>("run", keepRun);
  on<{ turn: number; text: string }>("text", ({ request_id, turn, text }) =>
    update(request_id, { texts: { ...liveOf(request_id).texts, [turn]: text } }),
  );
  on("end", ({ request_id }) => ended(request_id));
  on("done", pause);
  on<Problem>("refused", ({ request_id, ...refusal }) => {
    if (refusal.code === "unauthenticated") {
      checkSession();
      pause();
    } else {
      update(request_id, { refusal });
      ended(request_id);
    }
  });
}

function takeStream() {
  if (!holdsStream) disconnect();
  holdsStream = true;
  connectIn(0);
}

tabs.onmessage = ({ data }) => {
  if (data === "taken") {
    holdsStream = false;
    pause();
  }
  // The other tab may have sent a message, or retried a run that this one shows as over.
  void queries.invalidateQueries({ queryKey: ["messages"] });
};
// A run that is over by the time of the server's answer is never followed, so takes no stream.
queries.getMutationCache().subscribe((event) => {
  if (event.type === "updated" && event.action.type === "success") tabs.postMessage("changed");
});
window.addEventListener("focus", takeStream);
document.addEventListener("visibilitychange", takeStream);

function follow(id: string) {
  followed.push(id);
  if (document.hasFocus()) takeStream();
  else connectIn(0);
  return () => {
    followed.splice(followed.indexOf(id), 1);
    if (followed.includes(id)) return;
    lives.set(Object.fromEntries(Object.entries(lives.get()).filter(([other]) => other !== id)));
    connectIn(0);
  };
}

/** Keep the cached run current, and return the model's unfinished text by turn. */
export function useLive(id: string, wanted: boolean) {
  useEffect(() => (wanted ? follow(id) : undefined), [id, wanted]);
  const live = lives.usePart((all) => all[id] ?? NOTHING);
  return { ...live, offline: interrupted.usePart((lost) => lost && wanted) };
}
