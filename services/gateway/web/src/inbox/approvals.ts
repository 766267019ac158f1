/** The runs that were left on their approval. A failure must outlast other pages and a reload. */

import { store } from "../api/store";

const KEY = "approvals";

export type Answer = "awaited" | "accepted" | { status: number; message: string };

export interface Approval {
  id: string;
  name: string;
  answer: Answer;
  /** The heading that was dismissed. Another one shows again. */
  dismissed?: string;
}

const UNHEARD = { status: 0, message: "" };

const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "[]") as Approval[];
export const approvals = store(
  kept.map((each) => (each.answer === "awaited" ? { ...each, answer: UNHEARD } : each)),
);
approvals.subscribe(() => sessionStorage.setItem(KEY, JSON.stringify(approvals.get())));

export const forget = (id: string) => approvals.set(approvals.get().filter((a) => a.id !== id));

export function follow(id: string, name: string) {
  forget(id);
  approvals.set([...approvals.get(), { id, name, answer: "awaited" }]);
}

export function note(id: string, change: Partial<Approval>) {
  approvals.set(approvals.get().map((each) => (each.id === id ? { ...each, ...change } : each)));
}
