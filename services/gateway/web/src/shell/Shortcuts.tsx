import { Dialog } from "../ui/Dialog";
import { t } from "./texts";

const SHORTCUTS = {
  j: t("Next run"),
  k: t("Previous run"),
  a: t("Approve the plan on screen"),
  r: t("Reject"),
  e: t("Correct the first doubtful value"),
  d: t("Correct the date"),
  n: t("Correct the number"),
  l: t("Go to the lines"),
  Enter: t("Save the value"),
  t: t("Switch between review and timeline"),
  "/": t("Search"),
  i: t("Go to the inbox"),
  c: t("Start a chat"),
  Esc: t("Leave the field, or cancel"),
};

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title={t("Keyboard shortcuts")} onClose={onClose}>
      <dl className="shortcuts">
        {Object.entries(SHORTCUTS).map(([key, meaning]) => (
          <div key={key}>
            <dt>{meaning}</dt>
            <dd>
              <kbd>{key}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
