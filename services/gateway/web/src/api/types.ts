/** The parts of the gateway's JSON that the app uses. */

import type { Change, Form } from "./review";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Box = [left: number, top: number, right: number, bottom: number];

export type Status =
  | "running"
  | "succeeded"
  | "planned"
  | "needs_approval"
  | "needs_input"
  | "rejected"
  | "cancelled"
  | "duplicate"
  | "failed"
  | "outcome_unknown";

export interface Problem {
  code: string;
  message: string;
}

/** What holds up a run that is running. */
export interface Wait {
  reason: string;
  message: string;
  since: number;
}

export interface Session {
  name: string;
  roles: string[];
  csrf_token: string;
  has_model: boolean;
  apis: Record<string, string[]>;
  /** The operations of `apis` in plain words. */
  labels: Record<string, string>;
  max_document_bytes: number;
  max_documents: number;
  max_message_characters: number;
}

export interface Doc {
  name: string;
  sha256: string;
  size: number;
}

export interface Source {
  page: number | null;
  text: string;
  bbox: Box | null;
  document: number;
}

export interface Field {
  value: Json;
  confidence: number;
  status: "confident" | "uncertain" | "missing";
  source: Source | null;
  stage: string | null;
  note: string | null;
  /** Of a table: the cells that a person gave, as `/0/quantity`. */
  edited?: Record<string, Source | null>;
}

export interface MappingDecision {
  pointer: string;
  value: Json;
  source: string;
  rule: string;
  confidence: number;
  field: string | null;
  concept: string | null;
  verbatim: boolean;
  scale: number;
  uncertain: boolean;
  candidates?: { value: Json; label: string }[];
}

export interface Question {
  pointer: string;
  reason: "missing" | "invalid" | "ambiguous" | "uncertain" | "choice" | "unused";
  message: string;
  /** Empty in a result that an earlier release stored. */
  label: string;
  type: "text" | "date" | "number" | "integer" | "boolean" | "table" | "choice";
  value: Json;
  candidates: { value: Json; label: string; score?: number | null }[];
  /** For `/@duplicate`: this run's document, then the earlier ones that it may repeat. */
  compared?: Record<
    "run" | "state" | "supplier" | "number" | "date" | "total" | "currency",
    string | null
  >[];
  field: string | null;
}

export interface Call {
  name: string;
  api: string;
  operation_id: string;
  method: string;
  path: string;
  write: boolean;
  status: "planned" | "skipped" | "succeeded" | "failed" | "outcome_unknown";
  parameters: Record<string, Record<string, Json>>;
  fixed_parameters: Record<string, Record<string, Json>>;
  body: Json;
  files: string[];
  decisions: MappingDecision[];
  warnings: string[];
  /** Those of the warnings that only name an optional property left empty. */
  notes?: string[];
  /** Plain words for its name and, by pointer, for its values. */
  label?: string;
  labels?: Record<string, string>;
  /** What a write leaves out, with the spec's words on what the API does then. */
  omitted: { pointer: string; name: string; meaning: string }[];
  reply: { status: number; body: Json; blob: string | null } | null;
  error: Problem | null;
  seconds: number | null;
  turn: number | null;
}

export interface ModelCall {
  purpose: string;
  model: string;
  prompt?: string;
  answer?: string;
  seconds: number;
  input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
}

export interface Run {
  request_id: string;
  correlation_id: string;
  status: Status;
  revision: number;
  feedback: string;
  owner: string;
  intent: string;
  api: string | null;
  operation: string | null;
  target: string | null;
  plan_hash: string | null;
  approvals_needed: number;
  approved_by: string[];
  calls: Call[];
  documents: Doc[];
  fields: Record<string, Field>;
  /** Only while the fields can be corrected. */
  form?: Form;
  findings: { check: string; message: string; fields: string[] }[];
  questions: Question[];
  error: Problem | null;
  duplicate_of: string | null;
  other_runs: string[];
  resumable: boolean;
  skippable: boolean;
  retryable: boolean;
  waiting: Wait | null;
  turns: string[];
  audit: { at: number; event: string; by: string; detail: string; changes?: Change[] }[];
  model_calls: ModelCall[];
}

export interface Conversation {
  id: string;
  title: string;
  updated_at: number;
}

export interface Message {
  conversation: string;
  request_id: string;
  text: string;
  documents: Doc[];
  created_at: number;
  run: Run | null;
}

export type Decision =
  | { type: "approve"; plan_hash: string }
  | { type: "reject"; reason: string; plan_hash: string | null }
  | { type: "answer"; values: Record<string, Json>; sources?: Record<string, Source> }
  | { type: "settle"; written: boolean; reply: Json }
  | { type: "cancel"; reason?: string }
  | { type: "resume" | "retry" | "skip" };

export interface Outline {
  pages: [width: number, height: number][];
  /** By page: the clockwise quarter turns that set a scan upright. */
  turns: Record<number, number>;
  text: string | null;
  truncated: boolean;
}

export interface Word {
  /** In reading order. */
  index: number;
  text: string;
  bbox: Box;
}
