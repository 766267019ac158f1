import type { Call } from "../api/types";
import type { Target } from "../run/values";
import { Button } from "../ui/Button";
import { shown } from "../ui/format";
import { t } from "./texts";

/** What the API's spec says it does about each value that a write leaves out. */
export function Omitted({ call, onEdit }: { call: Call; onEdit: (target: Target) => void }) {
  if (!call.omitted.length) return null;
  return (
    <ul className="omitted">
      {call.omitted.map(({ pointer, name, meaning }) => (
        <li key={pointer}>
          <p>
            <strong>{t("{name} is not given.", { name })}</strong>{" "}
            {t("The API says: “{meaning}”", { meaning: shown(meaning) })}
          </p>
          <Button
            aria-label={t("Set {name}", { name })}
            onClick={() => onEdit({ label: name, value: null, pointer })}
          >
            {t("Set")}
          </Button>
        </li>
      ))}
    </ul>
  );
}
