import { CircleAlert } from "lucide-react";
import { Redirect, Route, Switch } from "wouter";

import { SessionContext, useSession, useSessionQuery } from "../api/session";
import { ChatPage } from "../chat/ChatPage";
import { RunsPage } from "../inbox/RunsPage";
import { StackContext, useNewStack } from "../inbox/stack";
import { LearnedPage } from "../learned/LearnedPage";
import { OverviewPage } from "../overview/OverviewPage";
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

function Desk() {
  const stack = useNewStack(useSession().max_document_bytes);
  return (
    <StackContext value={stack}>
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
            <Route path="/overview" component={OverviewPage} />
            <Route path="/learned" component={LearnedPage} />
            <Redirect to="/chat" replace />
          </Switch>
        </Boundary>
      </div>
    </StackContext>
  );
}

export function App() {
  const session = useSessionQuery();
  if (session.data === undefined) return <Pending query={session} />;
  if (session.data === null) return <SignIn />;
  return (
    <SessionContext value={session.data}>
      <Desk key={session.data.name} />
    </SessionContext>
  );
}
