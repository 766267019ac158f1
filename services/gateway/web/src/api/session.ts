import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";

import { SESSION, sessionTabs, signedOut } from "./cache";
import { ApiError, credentials, get } from "./http";
import type { Session } from "./types";

const LAST_USER = "user";

export const SessionContext = createContext<Session | null>(null);

export const useSession = () => use(SessionContext) as Session;

/** Return a function that names an operation in plain words, if the user may use it. */
export function useOperationLabel() {
  const { labels } = useSession();
  return (name: string) => (Object.hasOwn(labels, name) && labels[name]) || name;
}

/**
 * Return the session for this tab to use. If the tab was another user's, return null and load the
 * app anew, which leaves nothing of theirs: no data, no draft and no address.
 */
export function adopt(session: Session) {
  if (session.csrf_token !== credentials.csrfToken) sessionTabs.postMessage("changed");
  const last = credentials.user ?? sessionStorage.getItem(LAST_USER) ?? session.name;
  if (last !== session.name) sessionStorage.clear();
  sessionStorage.setItem(LAST_USER, session.name);
  if (last !== session.name) {
    credentials.user = last;
    location.replace("/");
    return null;
  }
  credentials.user = session.name;
  credentials.csrfToken = session.csrf_token;
  return session;
}

async function currentSession() {
  try {
    return adopt(await get<Session>("/api/session"));
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
    signedOut();
    return null;
  }
}

export const useSessionQuery = () => useQuery({ queryKey: SESSION, queryFn: currentSession });
