import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";

import { queries } from "../api/cache";
import { get, post } from "../api/http";
import { sentence, shown } from "../ui/format";
import { t } from "./texts";

type Statement = [form: string, values: Record<string, string>];

export interface Lesson {
  kind: string;
  api: string;
  keys: string[];
  subject: string;
  statements: Statement[];
  by: string;
  at: number;
}

export const KINDS: Record<string, string> = {
  layout: t("Layout"),
  account: t("Bank account"),
  coding: t("Coding"),
  tax_code: t("Tax code"),
  lookup: t("Record in the books"),
  accepted: t("Accepted exception"),
  company: t("Your firm"),
  route: t("Wording"),
  ignored: t("Value left out"),
  pairing: t("Paired value"),
};

const FORMS: Record<string, Parameters<typeof t>[0]> = {
  layout: "Alfred knows where this sender prints {count} of its values.",
  account: "Is paid to {value}.",
  "accepted:addressee": "Its documents pass though their addressee is unclear.",
  "accepted:payee": "May ask for payment to {value}.",
  "accepted:iban_on_record": "May name {value}, which is not in the books.",
  company: "Documents for this name are yours.",
  coding: "{name}: usually {value}.",
  "coding:line": "{name}: {value} for lines like “{line}”.",
  tax_code: "This rate, category and country get the tax code {value}.",
  lookup: "Is {record} ({value}) in the books.",
  route: "A request in these words means {value}.",
  ignored: "May stay unused in {operation}.",
  "pairing:field": "Goes to {value} in {operation}.",
  "pairing:word": "Means {value} for {name} in {operation}.",
};

export function inWords([form, values]: Statement) {
  const text = FORMS[form];
  return shown(
    text ? t(text, { ...values, name: sentence(values.name ?? "") }) : (values.value ?? ""),
  );
}

export function useLessons(query: string) {
  return useQuery({
    queryKey: ["learned", query],
    queryFn: () =>
      get<{ lessons: Lesson[]; total: number; locked_kinds: string[] }>(`/api/learned?${query}`),
    placeholderData: keepPreviousData,
  });
}

export function useForget({ kind, api, keys }: Lesson) {
  return useMutation({
    mutationFn: () => post("/api/learned/forget", { kind, api, keys }),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["learned"] }),
  });
}
