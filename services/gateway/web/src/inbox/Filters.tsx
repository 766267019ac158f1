import { X } from "lucide-react";

import { NEEDS_A_PERSON } from "../api/runs";
import { useSession } from "../api/session";
import type { Status } from "../api/types";
import { reasonLabel } from "../overview/reasons";
import { STATUSES } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { dayAt, shown } from "../ui/format";
import { Search } from "../ui/Search";
import { useFilter } from "./list";
import { t } from "./texts";

const BOUNDS = [
  ["from", t("Dated from")],
  ["to", t("Dated until")],
] as const;

export function Filters({ inbox }: { inbox: boolean }) {
  const [filter, change] = useFilter();
  const apis = Object.keys(useSession().apis);
  const statuses = inbox ? NEEDS_A_PERSON : (Object.keys(STATUSES) as Status[]);
  const fromOverview = [
    filter.outcome && reasonLabel(filter.outcome),
    filter.supplier_name && shown(filter.supplier_name),
    Number(filter.since) && t("since {day}", { day: dayAt(Number(filter.since)) }),
  ].filter(Boolean);
  return (
    <search className="filters">
      <Search value={filter.search ?? ""} onChange={(search) => change({ search })} />
      <select
        aria-label={t("Status")}
        value={filter.status ?? ""}
        onChange={({ target }) => change({ status: target.value })}
      >
        <option value="">{t("Any status")}</option>
        {statuses.map((status) => (
          <option key={status} value={status}>
            {STATUSES[status].label}
          </option>
        ))}
      </select>
      {apis.length > 1 && (
        <select
          aria-label="API"
          value={filter.api ?? ""}
          onChange={({ target }) => change({ api: target.value })}
        >
          <option value="">{t("Any API")}</option>
          {apis.map((api) => (
            <option key={api}>{api}</option>
          ))}
        </select>
      )}
      {!inbox && (
        <div className="dates">
          {BOUNDS.map(([name, label]) => (
            <label key={name}>
              {label}
              <input
                type="date"
                max="9999-12-31"
                value={filter[name] ?? ""}
                onChange={({ target }) => change({ [name]: target.value })}
              />
            </label>
          ))}
        </div>
      )}
      {fromOverview.length > 0 && (
        <p className="narrowed">
          {fromOverview.join(" · ")}
          <IconButton
            icon={X}
            label={t("Remove this filter")}
            onClick={() => change({ outcome: "", supplier_name: "", since: "" })}
          />
        </p>
      )}
    </search>
  );
}
