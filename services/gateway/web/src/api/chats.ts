import { type InfiniteData, useInfiniteQuery } from "@tanstack/react-query";

import { keepRun, queries } from "./cache";
import { get, post, request } from "./http";
import type { Conversation, Doc, Message } from "./types";

const PAGE = 30;
const CONVERSATIONS = ["conversations"];

const pathOf = (id: string) => `/api/conversations/${encodeURIComponent(id)}`;
const paging = (before: number) => `?limit=${PAGE}${before ? `&before=${before}` : ""}`;

export function useConversations() {
  return useInfiniteQuery({
    queryKey: CONVERSATIONS,
    queryFn: ({ pageParam }) => get<Conversation[]>(`/api/conversations${paging(pageParam)}`),
    initialPageParam: 0,
    getNextPageParam: (page) => page[PAGE - 1]?.updated_at,
  });
}

/** The newest page comes first; each page is in the order of its messages. */
export function useMessages(id: string | undefined) {
  return useInfiniteQuery({
    queryKey: ["messages", id],
    enabled: id !== undefined,
    queryFn: async ({ pageParam }) => {
      const messages = await get<Message[]>(pathOf(id ?? "") + paging(pageParam));
      for (const { run } of messages) if (run) keepRun(run);
      return messages;
    },
    initialPageParam: 0,
    getNextPageParam: (page) => (page.length >= PAGE ? page[0]?.created_at : undefined),
  });
}

interface NewMessage {
  conversation?: string;
  text: string;
  documents: Doc[];
  /** Sending the same again, after a reply was lost, starts no second run. */
  idempotency_key: string;
}

export async function say(said: NewMessage) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const body = { ...said, language: navigator.language, time_zone: timeZone };
  const message = await post<Message>("/api/messages", body);
  if (message.run) keepRun(message.run);
  const queryKey = ["messages", message.conversation];
  await queries.cancelQueries({ queryKey });
  queries.setQueryData<InfiniteData<Message[]>>(queryKey, (known) => {
    const [latest = [], ...earlier] = known?.pages ?? [];
    const others = latest.filter((each) => each.request_id !== message.request_id);
    return { pages: [[...others, message], ...earlier], pageParams: known?.pageParams ?? [0] };
  });
  void queries.invalidateQueries({ queryKey: CONVERSATIONS });
  return message;
}

export async function deleteConversation(id: string) {
  await request("DELETE", pathOf(id));
  queries.removeQueries({ queryKey: ["messages", id] });
  await queries.invalidateQueries({ queryKey: CONVERSATIONS });
}

export const upload = (file: File) =>
  post<Doc>(`/api/uploads?name=${encodeURIComponent(file.name)}`, file);
