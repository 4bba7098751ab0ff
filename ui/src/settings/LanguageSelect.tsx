import type { ReactNode } from "react";

import { Select } from "../components/Select";
import { settings } from "../engine/commands";
import type { Language } from "../engine/protocol";
import { LANGUAGE_NAMES, useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { useSettings } from "./context";

export function LanguageSelect(): ReactNode {
  const t = useText();
  const { preferences } = useSettings();
  const languages = Object.keys(LANGUAGE_NAMES) as Language[];
  return (
    <Select
      label={t.settings.language}
      value={preferences.language}
      options={[
        { value: null, label: t.settings.systemLanguage },
        ...languages.map((value) => ({ value, label: LANGUAGE_NAMES[value] })),
      ]}
      onChange={(value) => runWithToast(settings.set({ key: "language", value }))}
    />
  );
}
