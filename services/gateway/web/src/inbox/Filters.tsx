import { type Dispatch, type SetStateAction, useEffect, useRef, useState } from "react";

import type { Filter } from "../api/runs";
import { useSession } from "../api/session";
import type { Status } from "../api/types";
import { STATUSES } from "../ui/Badge";
import { useKeys } from "../ui/keys";

const TYPING_PAUSE_MS = 200;

interface Props {
  /** The statuses to choose from; none stands for all. */
  offered: Status[];
  filter: Filter;
  onChange: Dispatch<SetStateAction<Filter>>;
}

export function Filters({ offered, filter, onChange }: Props) {
  const apis = Object.keys(useSession().apis);
  const statuses = offered.length ? offered : (Object.keys(STATUSES) as Status[]);
  const [search, setSearch] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.focus() });
  useEffect(() => {
    const apply = () => onChange((earlier) => ({ ...earlier, search: search.trim() }));
    const timer = window.setTimeout(apply, TYPING_PAUSE_MS);
    return () => window.clearTimeout(timer);
  }, [search, onChange]);
  return (
    <search className="filters">
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search"
        maxLength={200}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        onKeyDown={({ key, currentTarget }) =>
          (key === "Enter" || key === "Escape") && currentTarget.blur()
        }
      />
      <select
        aria-label="Status"
        onChange={({ target: { value } }) =>
          onChange({ ...filter, statuses: value ? [value as Status] : offered })
        }
      >
        <option value="">Any status</option>
        {statuses.map((status) => (
          <option key={status} value={status}>
            {STATUSES[status].label}
          </option>
        ))}
      </select>
      {apis.length > 1 && (
        <select
          aria-label="API"
          onChange={({ target }) => onChange({ ...filter, api: target.value })}
        >
          <option value="">Any API</option>
          {apis.map((api) => (
            <option key={api}>{api}</option>
          ))}
        </select>
      )}
    </search>
  );
}
