import { type InfiniteData, useInfiniteQuery } from "@tanstack/react-query";

import { queries } from "./cache";
import { get, post, request } from "./http";
import { keepRun } from "./runs";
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
export function useMessages(id: string) {
  return useInfiniteQuery({
    queryKey: ["messages", id],
    queryFn: async ({ pageParam }) => {
      const messages = await get<Message[]>(pathOf(id) + paging(pageParam));
      for (const { run } of messages) if (run) keepRun(run);
      return messages;
    },
    initialPageParam: 0,
    getNextPageParam: (page) => (page.length >= PAGE ? page[0]?.created_at : undefined),
  });
}

export async function say(conversation: string | undefined, text: string, documents: Doc[]) {
  const message = await post<Message>("/api/messages", { conversation, text, documents });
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
  await queries.invalidateQueries({ queryKey: CONVERSATIONS });
}

export const upload = (file: File) =>
  post<Doc>(`/api/uploads?name=${encodeURIComponent(file.name)}`, file);
