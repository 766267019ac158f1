import { store } from "./store";
import { t } from "./texts";
import type { Problem, Session } from "./types";

/** Longer than the gateway lets any request wait. An upload takes as long as it needs. */
const TIMEOUT_MS = 80_000;
const PROXY_FAULTS = [502, 503, 504];

export class ApiError extends Error {
  readonly code: string;
  readonly status: number;

  constructor(problem: Problem, status: number) {
    super(problem.message);
    this.code = problem.code;
    this.status = status;
  }
}

/** Whom this tab acts for. */
export const credentials: { user?: string; csrfToken: string } = { csrfToken: "" };
/** Whether the last request was answered. */
export const reachable = store(true);

/** A double would round a long id, and a person would approve digits that are not sent. */
export function parseJson<T>(text: string): T {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value,
  ) as T;
}

function unreachable(): never {
  reachable.set(false);
  throw new ApiError({ code: "offline", message: t("Alfred cannot be reached.") }, 0);
}

async function attempt<T>(method: string, path: string, body?: unknown): Promise<T> {
  const isFile = body instanceof Blob;
  const response = await fetch(path, {
    method,
    headers: {
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
      "X-CSRF-Token": credentials.csrfToken,
    },
    body: isFile ? body : JSON.stringify(body),
    signal: isFile ? null : AbortSignal.timeout(TIMEOUT_MS),
  }).catch(unreachable);
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const text = await response.text().catch(unreachable);
  if (!isJson && PROXY_FAULTS.includes(response.status)) unreachable();
  reachable.set(true);
  const answer = isJson && text ? parseJson<T & { error?: Problem }>(text) : undefined;
  if (response.ok) return answer as T;
  const message = t("The server answered {status}.", { status: response.status });
  throw new ApiError(answer?.error ?? { code: "http", message }, response.status);
}

export async function request<T>(method: string, path: string, body?: unknown): Promise<T> {
  try {
    return await attempt<T>(method, path, body);
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "csrf")) throw error;
    // Another tab has begun a new session. Nothing was done, and only its own user may repeat it.
    const session = await attempt<Session>("GET", "/api/session");
    if (session.name !== credentials.user) throw error;
    credentials.csrfToken = session.csrf_token;
    return attempt<T>(method, path, body);
  }
}

export const get = <T>(path: string) => request<T>("GET", path);
export const post = <T>(path: string, body: unknown) => request<T>("POST", path, body);
export const runPath = (id: string) => `/api/runs/${encodeURIComponent(id)}`;
