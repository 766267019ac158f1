import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { t } from "./texts";

interface Props {
  title: string;
  action: string;
  onConfirm: (reason: string) => void;
  onClose: () => void;
}

/** Asks before a run is ended, and takes a reason for its audit trail. */
export function ReasonDialog({ title, action, onConfirm, onClose }: Props) {
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="form"
        action={(form) => {
          onConfirm(form.get("reason") as string);
          onClose();
        }}
      >
        <p className="muted">{t("The run ends, and what is still planned is not sent.")}</p>
        <label>
          {t("Reason (optional)")}
          <input name="reason" maxLength={2000} autoComplete="off" />
        </label>
        <Button type="submit" tone="danger">
          {action}
        </Button>
      </form>
    </Dialog>
  );
}
