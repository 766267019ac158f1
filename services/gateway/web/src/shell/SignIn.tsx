import { useMutation } from "@tanstack/react-query";

import { queries, SESSION, signedOut } from "../api/cache";
import { post } from "../api/http";
import { adopt } from "../api/session";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { Logo } from "../ui/Logo";
import { Failure } from "../ui/states";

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
          <h1>Sign in to AgentDesk</h1>
          <p className="muted">Ask Alfred, review its plans and approve them.</p>
        </header>
        <label>
          Name
          <input name="name" autoComplete="username" autoCapitalize="none" autoFocus required />
        </label>
        <label>
          Password
          <input name="password" type="password" autoComplete="current-password" required />
        </label>
        <Failure error={signIn.error} />
        <Button type="submit" tone="primary" disabled={signIn.isPending}>
          Sign in
        </Button>
      </form>
      <p className="muted">
        An administrator makes accounts with <code>alfred users add</code>.
      </p>
    </main>
  );
}
