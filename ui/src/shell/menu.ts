import { Channel } from "@tauri-apps/api/core";
import { useEffect } from "react";

import { app } from "../engine/commands";
import { systemLanguage } from "../i18n/text";
import { attempt } from "../problems/report";
import { openPalette } from "../search/opening";
import { useSettings } from "../settings/context";
import { go, NEW_CHAT } from "./route";
import { type Shortcut, shortcutOf } from "./shortcuts";

function perform(shortcut: Shortcut): void {
  // Leaving the screen would throw away what was typed into the dialog.
  if (document.querySelector(".dialog")) return;
  if (shortcut === "newChat") go(NEW_CHAT);
  else if (shortcut === "settings") go({ screen: "settings" });
  else openPalette();
}

/** Where the page gets a key before the menu does, it keeps it, so that it acts once. */
function onKeyDown(event: KeyboardEvent): void {
  const shortcut = shortcutOf(event);
  if (!shortcut) return;
  event.preventDefault();
  perform(shortcut);
}

/** Answers the native menu and its shortcuts, and keeps it in the page's language and theme. */
export function useMenu(): void {
  const { language, theme } = useSettings().preferences;

  useEffect(() => {
    const channel = new Channel<string>((item) => perform(item as Shortcut));
    attempt(app.attachMenu(language ?? systemLanguage(navigator.languages), theme, channel));
  }, [language, theme]);

  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
