import type { ReactNode } from "react";

import { Logo } from "../components/Logo";
import { Page } from "../components/Page";
import { useText } from "../i18n/text";
import { LanguageSelect } from "../settings/LanguageSelect";
import { ModelSetup } from "./ModelSetup";

export function FirstStart(): ReactNode {
  const t = useText();
  return (
    <Page title={t.models.setUp} after={<LanguageSelect />}>
      <div className="first-start stack">
        <div className="row first-start-title">
          <Logo />
          <div>
            <h2 className="headline">{t.models.welcome}</h2>
            <p className="muted">{t.models.welcomeBody}</p>
          </div>
        </div>
        <ModelSetup finish={t.models.start} />
      </div>
    </Page>
  );
}
