import { CircleAlert } from "lucide-react";
import { Redirect, Route, Switch } from "wouter";

import { SessionContext, useSessionQuery } from "../api/session";
import { ChatPage } from "../chat/ChatPage";
import { RunsPage } from "../inbox/RunsPage";
import { Boundary } from "../ui/Boundary";
import { Empty, Pending } from "../ui/states";
import { Rail } from "./Rail";
import { SignIn } from "./SignIn";
import { t } from "./texts";

const BROKEN = (
  <Empty icon={CircleAlert} title={t("This page could not be shown")}>
    <a href="/">{t("Reload AgentDesk")}</a>
  </Empty>
);

export function App() {
  const session = useSessionQuery();
  if (session.data === undefined) return <Pending query={session} />;
  if (session.data === null) return <SignIn />;
  return (
    <SessionContext value={session.data}>
      <div className="shell">
        <Rail />
        <Boundary fallback={BROKEN}>
          <Switch>
            <Route path="/chat/:id?">{({ id }) => <ChatPage id={id} />}</Route>
            <Route path="/inbox">
              <RunsPage key="inbox" inbox />
            </Route>
            <Route path="/runs">
              <RunsPage key="runs" inbox={false} />
            </Route>
            <Redirect to="/chat" replace />
          </Switch>
        </Boundary>
      </div>
    </SessionContext>
  );
}
