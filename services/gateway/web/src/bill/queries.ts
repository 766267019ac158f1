import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";

import { get, runPath } from "../api/http";
import type { Box, Json, Run } from "../api/types";
import type { Option } from "../ui/Picker";
import type { Layouts } from "./layout";

export const useLayouts = () =>
  useQuery({
    queryKey: ["document-types"],
    queryFn: () => get<Layouts>("/api/document-types"),
    staleTime: Infinity,
  });

interface Party {
  id: Json;
  name: string;
  vat_ids?: string[];
}

const asOptions = (parties: Party[]): Option[] =>
  parties.map(({ id, name, vat_ids }) => ({ value: id, label: name, detail: vat_ids?.[0] }));

/** Return all records of the look-up at `pointer`, if the API lists them. */
export function useParties(run: Run, pointer: string) {
  const hash = run.form?.records.find((record) => record.pointer === pointer)?.parties;
  return useQuery({
    queryKey: ["parties", hash],
    queryFn: () => get<Party[]>(`${runPath(run.request_id)}/parties`),
    select: asOptions,
    enabled: !!hash,
    staleTime: Infinity,
  });
}

/** Return where the rows and cells are printed, by their pointers into the fields. */
export function useCellBoxes(run: Run, isWanted: boolean) {
  const tables = Object.values(run.fields).filter(({ value }) => Array.isArray(value));
  // Of an e-invoice and its printed copy, only the copy has pages.
  const printed = run.documents.findIndex(({ name }) => !/\.xml$/i.test(name));
  const document = tables.find(({ source }) => source?.page)?.source?.document ?? printed;
  const { data } = useQuery({
    queryKey: ["cells", run.request_id, tables.map(({ value }) => value)],
    queryFn: () =>
      get<Record<string, { page: number; bbox: Box }>>(
        `${runPath(run.request_id)}/documents/${document}/cells`,
      ),
    enabled: isWanted && tables.length > 0 && document >= 0,
    staleTime: Infinity,
  });
  return useMemo(() => ({ document, boxes: data }), [document, data]);
}
