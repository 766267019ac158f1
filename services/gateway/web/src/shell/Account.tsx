import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { left, queries, SESSION } from "../api/cache";
import { type ApiError, post, request } from "../api/http";
import { adopt, useSession } from "../api/session";
import type { Session } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Segments } from "../ui/Segments";
import { Failure, Notice } from "../ui/states";
import { t } from "./texts";
import { savedTheme, saveTheme } from "./theme";

const THEMES: Record<string, string> = { system: t("System"), light: t("Light"), dark: t("Dark") };

function PasswordForm() {
  const change = useMutation({
    mutationFn: async (form: FormData) => {
      const { repeated, ...passwords } = Object.fromEntries(form);
      if (repeated !== passwords.new) throw new Error(t("The two new passwords differ."));
      return post<Session>("/api/session/password", passwords).catch((error: ApiError) => {
        throw error.code === "wrong_login" ? new Error(t("The current password is wrong.")) : error;
      });
    },
    onSuccess: (session) => queries.setQueryData(SESSION, adopt(session)),
  });
  if (change.isSuccess) {
    return (
      <Notice tone="good">
        {t("The password is changed, and your other sessions have ended.")}
      </Notice>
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
        {t("Current password")}
        <input name="current" type="password" autoComplete="current-password" required />
      </label>
      <label>
        {t("New password")}
        <input name="new" type="password" autoComplete="new-password" required />
      </label>
      <label>
        {t("Repeat the new password")}
        <input name="repeated" type="password" autoComplete="new-password" required />
      </label>
      <Failure error={change.error} />
      <Button type="submit" disabled={change.isPending}>
        {t("Save password")}
      </Button>
    </form>
  );
}

export function Account({ onClose }: { onClose: () => void }) {
  const { name, roles } = useSession();
  const [theme, setTheme] = useState(savedTheme);
  const signOut = useMutation({
    mutationFn: () => request("DELETE", "/api/session"),
    onSuccess: left,
  });
  return (
    <Dialog title={name} onClose={onClose}>
      <p className="muted">
        {roles.length ? t("Roles: {roles}", { roles: roles.join(", ") }) : t("No roles")}
      </p>
      <Segments
        label={t("Theme")}
        options={THEMES}
        value={theme}
        onChange={(chosen) => {
          saveTheme(chosen);
          setTheme(chosen);
        }}
      />
      <details className="fold">
        <summary>{t("Change password")}</summary>
        <PasswordForm />
      </details>
      <Failure error={signOut.error} />
      <Button onClick={() => signOut.mutate()}>{t("Sign out")}</Button>
    </Dialog>
  );
}
