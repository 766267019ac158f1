import { useEffect, useId, useRef } from "react";

import { Button } from "../ui/Button";
import { shown } from "../ui/format";
import { useKeys } from "../ui/keys";
import type { Correction } from "./correction";

interface Props {
  correction: Correction;
  busy: boolean;
  hint?: string;
}

export function Editor({ correction, busy, hint }: Props) {
  const { draft } = correction;
  const input = useRef<HTMLInputElement>(null);
  const id = useId();
  useKeys({ Escape: correction.cancel });
  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [draft?.target]);
  if (!draft) return null;
  return (
    <form
      className="editor"
      onSubmit={(event) => {
        event.preventDefault();
        correction.save();
      }}
    >
      <p>
        <label htmlFor={id}>{draft.target.label}</label> <span className="muted">{hint}</span>
      </p>
      <input
        ref={input}
        id={id}
        list={draft.target.candidates?.length ? `${id}-choices` : undefined}
        autoComplete="off"
        value={draft.text}
        onChange={(event) => correction.type(event.target.value)}
      />
      <datalist id={`${id}-choices`}>
        {draft.target.candidates?.map(({ label, value }) => (
          <option key={shown(value)} value={shown(value)} label={label} />
        ))}
      </datalist>
      <Button onClick={correction.cancel}>Cancel</Button>
      <Button type="submit" tone="primary" disabled={busy}>
        Save
      </Button>
    </form>
  );
}
