import { FileText, X } from "lucide-react";

import { IconButton } from "../ui/Button";
import { shown, size } from "../ui/format";
import { t } from "./texts";

export function FileChip(props: { name: string; bytes: number; onRemove?: () => void }) {
  return (
    <span className="file">
      <FileText />
      <strong>{shown(props.name)}</strong>
      <span className="muted">{size(props.bytes)}</span>
      {props.onRemove && (
        <IconButton
          icon={X}
          label={t("Remove {name}", { name: props.name })}
          onClick={props.onRemove}
        />
      )}
    </span>
  );
}
