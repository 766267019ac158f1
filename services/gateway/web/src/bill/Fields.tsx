import { CircleCheck, TriangleAlert } from "lucide-react";
import { useId } from "react";

import { Provenance } from "../run/Rows";
import type { Entry } from "./entries";
import type { Check } from "./sums";
import { useDesk, Value } from "./Value";

function Labelled({ entry, isNarrow }: { entry: Entry; isNarrow: boolean }) {
  const id = useId();
  const isChanged = !!useDesk().draft.editAt(entry);
  return (
    <div className="field">
      <p>
        <label htmlFor={id}>{entry.label}</label>
        {!isChanged && <Provenance of={isNarrow && entry.doubtful ? { doubtful: true } : entry} />}
      </p>
      <Value entry={entry} id={id} />
      {entry.doubtful && entry.note && !isChanged && <small>{entry.note}</small>}
    </div>
  );
}

export function Fields({ entries, className = "" }: { entries: Entry[]; className?: string }) {
  if (!entries.length) return null;
  return (
    <div className={`fields ${className}`}>
      {entries.map((entry) => (
        <Labelled key={entry.key} entry={entry} isNarrow={className === "sums"} />
      ))}
    </div>
  );
}

export function Verdict({ check }: { check?: Check }) {
  return (
    <p className={`verdict ${check?.holds ? "good" : "warn"}`} aria-live="polite">
      {check && (check.holds ? <CircleCheck /> : <TriangleAlert />)}
      {check?.text}
    </p>
  );
}
