/** The parts of the gateway's JSON that describe what a person can correct. */

import type { Json } from "./types";

type Candidates = { value: Json; label: string }[];

export interface Wanted {
  name: string;
  type: "text" | "date" | "number" | "table";
  /** The columns of a table. */
  fields: Wanted[];
  choices: string[];
}

export interface Form {
  fields: Wanted[];
  codes: { name: string; pattern: string; values: Record<string, Json>; candidates: Candidates }[];
  records: {
    name: string;
    pointer: string;
    field: string;
    value: Json;
    candidates: Candidates;
    parties: string | null;
  }[];
  /** By the pointer of a line in the plan: the pointer of its row in the fields. */
  lines: Record<string, string>;
  /** By field: the tables that are booked in place of those read. */
  summary: Record<string, Json>;
  can_summarise: boolean;
}

export interface Change {
  pointer: string;
  old: Json;
  new: Json;
}
