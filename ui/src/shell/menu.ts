import { Channel } from "@tauri-apps/api/core";
import { useEffect } from "react";

import { app } from "../engine/commands";
import { systemLanguage } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { openPalette } from "../search/paletteState";
import { useSettings } from "../settings/context";
import { navigate, NEW_CHAT } from "./route";
import { type MenuItem, perform, shortcutOf, useShortcut, windowItemOf } from "./shortcuts";
import { toggleSidebar } from "./windowState";

function press(shortcut: MenuItem): void {
  // Leaving the screen would throw away what was typed into the dialog.
  if (shortcut === "quit" || !document.querySelector(".dialog")) perform(shortcut);
}

/** A shortcut that reaches the page before the native menu is consumed, so that it runs once. */
function onKeyDown(event: KeyboardEvent): void {
  const shortcut = shortcutOf(event);
  const item = windowItemOf(event);
  if (shortcut) press(shortcut);
  else if (item) runWithToast(app.runMenuItem(item));
  else return;
  event.preventDefault();
}

/** Handles the native menu's items and shortcuts, and gives it the page's language and theme. */
export function useMenu(): void {
  const { language, theme } = useSettings().preferences;
  useShortcut("newChat", () => navigate(NEW_CHAT));
  useShortcut("settings", () => navigate({ screen: "settings" }));
  useShortcut("search", openPalette);
  useShortcut("sidebar", toggleSidebar);

  useEffect(() => {
    const channel = new Channel<string>((item) => press(item as MenuItem));
    runWithToast(app.attachMenu(language ?? systemLanguage(navigator.languages), theme, channel));
  }, [language, theme]);

  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
