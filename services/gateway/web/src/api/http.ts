import type { Problem } from "./types";

export class ApiError extends Error {
  readonly code: string;
  readonly status: number;

  constructor(problem: Problem, status: number) {
    super(problem.message);
    this.code = problem.code;
    this.status = status;
  }
}

let csrfToken = "";

export function setCsrfToken(token: string) {
  csrfToken = token;
}

/** A double would round a long id, and a person would approve digits that are not sent. */
export function parseJson<T>(text: string): T {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value,
  ) as T;
}

export async function request<T>(method: string, path: string, body?: unknown): Promise<T> {
  const isFile = body instanceof Blob;
  const response = await fetch(path, {
    method,
    headers: {
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
      "X-CSRF-Token": csrfToken,
    },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError({ code: "offline", message: "Alfred cannot be reached." }, 0);
  });
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const text = await response.text();
  const answer = isJson && text ? parseJson<T & { error?: Problem }>(text) : undefined;
  if (response.ok) return answer as T;
  const unexplained = { code: "http", message: `The server answered ${response.status}.` };
  throw new ApiError(answer?.error ?? unexplained, response.status);
}

export const get = <T>(path: string) => request<T>("GET", path);
export const post = <T>(path: string, body: unknown) => request<T>("POST", path, body);
export const runPath = (id: string) => `/api/runs/${encodeURIComponent(id)}`;
