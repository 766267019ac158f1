import { canCorrect, type Decide } from "../api/runs";
import type { Run } from "../api/types";
import { Copies } from "../questions/Copies";
import { Questions } from "../questions/Questions";
import { t } from "../questions/texts";
import { Notice } from "../ui/states";

/** The reviewer's findings and the run's open questions. */
export function Concerns({ run, decide }: { run: Run; decide: Decide }) {
  return (
    <>
      <Copies run={run} />
      {run.findings.length > 0 && (
        <Notice tone={canCorrect(run) ? "bad" : "info"}>
          <strong>{t("Alfred's checks found")}</strong>
          <ul className="findings">
            {run.findings.map(({ message }, index) => (
              <li key={index}>{message}</li>
            ))}
          </ul>
        </Notice>
      )}
      <Questions key={run.request_id} run={run} decide={decide} />
    </>
  );
}
