import { type ReactNode, useEffect } from "react";

import { updates } from "../engine/commands";
import { runWithToast } from "../problems/report";
import { useSettings } from "../settings/context";
import { useShortcut } from "../shell/shortcuts";
import { checkNow, checkQuietly } from "./actions";
import { useUpdate } from "./state";
import { UpdateDialog } from "./UpdateDialog";

/** The servers start first. */
const FIRST_CHECK_MS = 3000;
const DAY_MS = 24 * 3600 * 1000;

/** Checks for updates, when the menu asks and by itself, and shows their dialog. */
export function Updates(): ReactNode {
  const { areOffered, isOpen } = useUpdate();
  const isAutomatic = useSettings().preferences.check_for_updates && areOffered;
  useShortcut("checkForUpdates", checkNow);

  useEffect(() => {
    runWithToast(updates.areOffered().then((areOffered) => useUpdate.setState({ areOffered })));
  }, []);

  useEffect(() => {
    if (!isAutomatic) return;
    const first = setTimeout(checkQuietly, FIRST_CHECK_MS);
    const daily = setInterval(checkQuietly, DAY_MS);
    return () => {
      clearTimeout(first);
      clearInterval(daily);
    };
  }, [isAutomatic]);

  return isOpen && <UpdateDialog />;
}
