import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { queries, SESSION, signedOut } from "../api/cache";
import { post, request } from "../api/http";
import { adopt, useSession } from "../api/session";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { sentence } from "../ui/format";
import { Failure, Notice } from "../ui/states";
import { savedTheme, saveTheme, THEMES } from "./theme";

function PasswordForm() {
  const change = useMutation({
    mutationFn: (form: FormData) =>
      post<Session>("/api/session/password", Object.fromEntries(form)),
    onSuccess: (session) => queries.setQueryData(SESSION, adopt(session)),
  });
  if (change.isSuccess) {
    return (
      <Notice tone="good">The password is changed, and your other sessions have ended.</Notice>
    );
  }
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        change.mutate(new FormData(event.currentTarget));
      }}
    >
      <label>
        Current password
        <input name="current" type="password" autoComplete="current-password" required />
      </label>
      <label>
        New password
        <input name="new" type="password" autoComplete="new-password" required />
      </label>
      <Failure error={change.error} />
      <Button type="submit" disabled={change.isPending}>
        Save password
      </Button>
    </form>
  );
}

export function Account({ onClose }: { onClose: () => void }) {
  const { name, roles } = useSession();
  const [theme, setTheme] = useState(savedTheme);
  const signOut = useMutation({
    mutationFn: () => request("DELETE", "/api/session"),
    onSuccess: signedOut,
  });
  return (
    <Dialog title={name} onClose={onClose}>
      <p className="muted">{roles.length ? `Roles: ${roles.join(", ")}` : "No roles"}</p>
      <div className="segments" role="group" aria-label="Theme">
        {THEMES.map((each) => (
          <button
            key={each}
            type="button"
            aria-pressed={each === theme}
            onClick={() => {
              saveTheme(each);
              setTheme(each);
            }}
          >
            {sentence(each)}
          </button>
        ))}
      </div>
      <details className="fold">
        <summary>Change password</summary>
        <PasswordForm />
      </details>
      <Failure error={signOut.error} />
      <Button onClick={() => signOut.mutate()}>Sign out</Button>
    </Dialog>
  );
}
