import { useSession } from "../api/session";
import { Logo } from "../ui/Logo";
import { Notice } from "../ui/states";
import { t } from "./texts";

const SHOWN_TOOLS = 12;

export function Welcome() {
  const { labels, has_model } = useSession();
  const tools = [...new Set(Object.values(labels))];
  return (
    <div className="welcome">
      <Logo size={44} />
      <h2>{t("What shall I do for you?")}</h2>
      <p className="muted">
        {t(
          "Ask a question, give an order or attach a document. You see every call, and writes wait for approval.",
        )}
      </p>
      <ul className="tools" aria-label={t("What you may use")}>
        {tools.slice(0, SHOWN_TOOLS).map((name) => (
          <li key={name}>{name}</li>
        ))}
        {tools.length > SHOWN_TOOLS && (
          <li>{t("{count} more", { count: tools.length - SHOWN_TOOLS })}</li>
        )}
      </ul>
      {!tools.length && (
        <Notice tone="warn">{t("No API offers an operation to your roles yet.")}</Notice>
      )}
      {!has_model && (
        <Notice tone="info">
          {t(
            "No model is configured, so Alfred takes one step for each message. With a model it also chains calls and answers in its own words.",
          )}
        </Notice>
      )}
    </div>
  );
}
