import type { Json } from "../api/types";
import { shown } from "./format";

export function Code({ label, value }: { label: string; value: Json }) {
  return (
    <figure className="code">
      <figcaption>{label}</figcaption>
      <pre tabIndex={0}>{shown(value, 2)}</pre>
    </figure>
  );
}
