import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { Setting } from "../components/Field";
import { SwitchSetting } from "../components/Switch";
import { settings } from "../engine/commands";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { useSettings } from "../settings/context";
import { checkNow } from "./actions";
import { useUpdate } from "./state";

/** The version, and its updates in a build that has them. */
export function UpdateSettings(): ReactNode {
  const t = useText();
  const { version, preferences } = useSettings();
  const areOffered = useUpdate((state) => state.areOffered);
  return (
    <>
      <Setting label={t.settings.version}>
        <span className="path muted">{version}</span>
        {areOffered && (
          <Button small onClick={checkNow}>
            {t.updates.check}
          </Button>
        )}
      </Setting>
      {areOffered && (
        <SwitchSetting
          label={t.updates.automatic}
          hint={t.updates.automaticHint}
          checked={preferences.check_for_updates}
          onChange={(value) => runWithToast(settings.set({ key: "check_for_updates", value }))}
        />
      )}
    </>
  );
}
