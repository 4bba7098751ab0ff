import { type ReactNode, useLayoutEffect } from "react";

import { keepUnsent } from "../chat/drafts";
import { forgetAnswered } from "../chat/formValues";
import { keepNotices } from "../chat/notices";
import { ErrorBoundary } from "../components/ErrorBoundary";
import { Logo } from "../components/Logo";
import { settings } from "../engine/commands";
import { listen } from "../engine/events";
import type { Failure } from "../engine/failure";
import type { SettingsView } from "../engine/protocol";
import type { Start } from "../engine/startState";
import { type Loaded, useQuery } from "../engine/useQuery";
import { systemLanguage, TextContext, useText, useTranslations } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { Toasts } from "../problems/Toasts";
import { SettingsContext } from "../settings/context";
import { Workspace } from "./Workspace";

// These follow every chat, open or not.
listen(keepNotices);
listen(keepUnsent);
listen(forgetAnswered);

export function App({ start }: { start: Start }): ReactNode {
  const known = "state" in start ? start.state.settings : undefined;
  const latest = useQuery(settings.get, [], "settings_changed", known);
  const query: Loaded<SettingsView> = "state" in start ? latest : { state: "failed", ...start };
  const preferences = query.value?.preferences;
  const language = preferences?.language ?? systemLanguage(navigator.languages);
  const text = useTranslations(language);
  const theme = preferences?.theme ?? "system";

  useLayoutEffect(() => {
    if (text) document.documentElement.lang = text.locale;
    document.documentElement.dataset.theme = theme;
  }, [text, theme]);

  if (!text) return null;
  return (
    <TextContext value={text}>
      {query.state === "failed" && <StartFailure failure={query.failure} />}
      {query.state === "ready" && (
        <SettingsContext value={query.value}>
          <ErrorBoundary fallback={(failure) => <StartFailure failure={failure} drawing />}>
            <Workspace />
          </ErrorBoundary>
        </SettingsContext>
      )}
      <Toasts />
    </TextContext>
  );
}

function StartFailure({ failure, drawing }: { failure: Failure; drawing?: boolean }): ReactNode {
  const t = useText();
  return (
    <main className="stack start-failure">
      <Logo />
      <h1>{drawing ? t.shell.pageFailed : t.shell.startFailed}</h1>
      <ProblemNote problem={failure} onRetry={drawing ? () => location.reload() : undefined} />
      {!drawing && <p className="muted">{t.shell.startAgain}</p>}
    </main>
  );
}
