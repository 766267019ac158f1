import { useMutation } from "@tanstack/react-query";

import { queries, SESSION, signedOut } from "../api/cache";
import { post } from "../api/http";
import { adopt } from "../api/session";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { Logo } from "../ui/Logo";
import { Failure } from "../ui/states";
import { t } from "./texts";

export function SignIn() {
  const signIn = useMutation({
    mutationFn: (form: FormData) => post<Session>("/api/session", Object.fromEntries(form)),
    onSuccess: (session) => {
      signedOut();
      queries.setQueryData(SESSION, adopt(session));
    },
  });
  return (
    <main className="sign-in">
      <form
        className="form"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate(new FormData(event.currentTarget));
        }}
      >
        <Logo size={44} />
        <header>
          <h1>{t("Sign in to AgentDesk")}</h1>
          <p className="muted">{t("Ask Alfred, review its plans and approve them.")}</p>
        </header>
        <label>
          {t("Name")}
          <input name="name" autoComplete="username" autoCapitalize="none" autoFocus required />
        </label>
        <label>
          {t("Password")}
          <input name="password" type="password" autoComplete="current-password" required />
        </label>
        <Failure error={signIn.error} />
        <Button type="submit" tone="primary" disabled={signIn.isPending}>
          {t("Sign in")}
        </Button>
      </form>
      <p className="muted">
        {t("An administrator makes accounts with")} <code>alfred users add</code>.
      </p>
    </main>
  );
}
