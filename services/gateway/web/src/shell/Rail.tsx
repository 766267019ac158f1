import { ChartColumn, GraduationCap, History, Inbox, Keyboard, MessageSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";

import { useSession } from "../api/session";
import { queryOf, useRuns } from "../inbox/list";
import { useKeys } from "../ui/keys";
import { Logo } from "../ui/Logo";
import { Account } from "./Account";
import { useSeesAll } from "./roles";
import { Shortcuts } from "./Shortcuts";
import { t } from "./texts";

function Place({ to, children }: { to: string; children: ReactNode }) {
  const [path] = useLocation();
  return (
    <Link href={to} className="place" aria-current={path.startsWith(to) ? "page" : undefined}>
      {children}
    </Link>
  );
}

export function Rail() {
  const { name } = useSession();
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<"account" | "keys" | null>(null);
  const waiting = useRuns(queryOf({}, true)).data?.pages[0];
  useKeys({
    c: () => navigate("/chat"),
    i: () => navigate("/inbox"),
    "?": () => setDialog("keys"),
  });
  return (
    <nav className="rail" aria-label={t("Main")}>
      <Logo size={34} label="AgentDesk" />
      <Place to="/chat">
        <MessageSquare /> {t("Chat")}
      </Place>
      <Place to="/inbox">
        <Inbox /> {t("Inbox")}
        {!!waiting?.runs.length && (
          <span className="count">{`${waiting.runs.length}${waiting.next ? "+" : ""}`}</span>
        )}
      </Place>
      <Place to="/runs">
        <History /> {t("Runs")}
      </Place>
      <Place to="/overview">
        <ChartColumn /> {t("Overview")}
      </Place>
      {useSeesAll() && (
        <Place to="/learned">
          <GraduationCap /> {t("Learned")}
        </Place>
      )}
      <button type="button" className="place keys" onClick={() => setDialog("keys")}>
        <Keyboard /> {t("Keys")}
      </button>
      <button type="button" className="place" onClick={() => setDialog("account")}>
        <span className="avatar" aria-hidden>
          {name[0]}
        </span>
        {t("Account")}
      </button>
      {dialog === "account" && <Account onClose={() => setDialog(null)} />}
      {dialog === "keys" && <Shortcuts onClose={() => setDialog(null)} />}
    </nav>
  );
}
