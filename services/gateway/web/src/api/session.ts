import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";

import { SESSION } from "./cache";
import { ApiError, get, setCsrfToken } from "./http";
import type { Session } from "./types";

export const SessionContext = createContext<Session | null>(null);

export const useSession = () => use(SessionContext) as Session;

export function adopt(session: Session) {
  setCsrfToken(session.csrf_token);
  return session;
}

async function currentSession() {
  try {
    return adopt(await get<Session>("/api/session"));
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return null;
    throw error;
  }
}

export const useSessionQuery = () => useQuery({ queryKey: SESSION, queryFn: currentSession });
