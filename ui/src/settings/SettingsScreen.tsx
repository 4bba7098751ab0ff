import { type ReactNode, useEffect } from "react";

import { ApprovalSettings } from "../approvals/ApprovalSettings";
import { OpenConfigButton } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { Setting } from "../components/Field";
import { NumberSetting } from "../components/NumberSetting";
import { Page, Section } from "../components/Page";
import { optionsOf } from "../components/options";
import { Segments, Select } from "../components/Select";
import { SwitchSetting } from "../components/Switch";
import { settings } from "../engine/commands";
import type { Preference } from "../engine/protocol";
import { useText } from "../i18n/text";
import { MemorySettings } from "../memory/MemorySettings";
import { effortOptions } from "../models/choices";
import { runWithToast } from "../problems/report";
import { useRoute } from "../shell/route";
import { UpdateSettings } from "../updates/UpdateSettings";
import { useSettings } from "./context";
import { LanguageSelect } from "./LanguageSelect";
import { Providers } from "./Providers";
import { YourInstructions } from "./YourInstructions";

const set = (preference: Preference): void => runWithToast(settings.set(preference));

export function SettingsScreen(): ReactNode {
  const t = useText();
  const { preferences, config_path, database_path, profile } = useSettings();
  const route = useRoute();
  useEffect(() => {
    if (route.screen !== "settings" || route.setting === undefined) return;
    const part = document.querySelector(`[data-name="${CSS.escape(route.setting)}"]`);
    part?.scrollIntoView({ block: part.matches("section") ? "start" : "center" });
    part?.querySelector<HTMLElement>("button, input")?.focus({ preventScroll: true });
  }, [route]);
  const themes = [
    { value: null, label: t.settings.system },
    { value: "light", label: t.settings.light },
    { value: "dark", label: t.settings.dark },
  ] as const;

  return (
    <Page title={t.shell.settings}>
      <Providers />
      <Section title={t.settings.appearance}>
        <div className="card">
          <Setting label={t.settings.language}>
            <LanguageSelect />
          </Setting>
          <Setting label={t.settings.theme}>
            <Segments
              label={t.settings.theme}
              value={preferences.theme}
              options={themes}
              onChange={(value) => set({ key: "theme", value })}
            />
          </Setting>
          <Setting label={t.verbosity.label} hint={t.verbosity.hint}>
            <Segments
              label={t.verbosity.label}
              value={preferences.verbosity}
              options={optionsOf(t.verbosity.levels)}
              onChange={(value) => set({ key: "verbosity", value })}
            />
          </Setting>
        </div>
      </Section>
      <Section title={t.settings.agent}>
        <div className="card">
          <YourInstructions />
          <Setting label={t.models.effort} hint={t.settings.effortHint}>
            <Select
              label={t.models.effort}
              value={preferences.effort}
              options={effortOptions(t)}
              onChange={(value) => set({ key: "effort", value })}
            />
          </Setting>
          <NumberSetting
            integer
            label={t.settings.limit}
            hint={t.settings.limitHint}
            saved={String(preferences.max_turns)}
            onSave={(typed) =>
              settings.set({ key: "max_turns", value: Number(typed || preferences.max_turns) })
            }
          />
          <SwitchSetting
            label={t.settings.autoReload}
            hint={t.settings.autoReloadHint}
            checked={preferences.auto_reload}
            onChange={(value) => set({ key: "auto_reload", value })}
          />
        </div>
      </Section>
      <ApprovalSettings />
      <MemorySettings />
      <Section title={t.settings.about}>
        <div className="card">
          <Setting label={t.settings.configFile} hint={<span className="path">{config_path}</span>}>
            <OpenConfigButton />
            <CopyButton text={config_path} label={t.settings.copyPath} />
          </Setting>
          <Setting label={t.settings.database} hint={<span className="path">{database_path}</span>}>
            <CopyButton text={database_path} label={t.settings.copyPath} />
          </Setting>
          {profile && <Setting label={t.settings.profile}>{profile}</Setting>}
          <UpdateSettings />
        </div>
      </Section>
    </Page>
  );
}
