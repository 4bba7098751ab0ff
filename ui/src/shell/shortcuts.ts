import { useEffect, useEffectEvent } from "react";

const KEYS = {
  newChat: "n",
  search: "k",
  settings: ",",
  find: "f",
  sidebar: "b",
  nextChat: "]",
  previousChat: "[",
};

export type Shortcut = keyof typeof KEYS;

const onMac = navigator.userAgent.includes("Macintosh");

/** Ctrl, or ⌘ on a Mac. */
export const hasCommandKey = (event: Pick<KeyboardEvent, "metaKey" | "ctrlKey">): boolean =>
  onMac ? event.metaKey : event.ctrlKey;

export const keysLabel = (key: string, withShift = false): string =>
  (onMac ? "⌘" : "Ctrl ") + (withShift ? (onMac ? "⇧" : "Shift ") : "") + key;

export const shortcutLabel = (shortcut: Shortcut): string =>
  keysLabel(KEYS[shortcut].toUpperCase());

export function shortcutOf(event: KeyboardEvent): Shortcut | undefined {
  if (!hasCommandKey(event) || event.altKey || event.shiftKey) return undefined;
  return (Object.keys(KEYS) as Shortcut[]).find((name) => KEYS[name] === event.key.toLowerCase());
}

/** The menu items that the window itself handles, by their keys with Ctrl and without. */
const WINDOW_KEYS: Record<"withCommand" | "alone", Record<string, string>> = {
  withCommand: { q: "quit", "=": "zoomIn", "+": "zoomIn", "-": "zoomOut", "0": "actualSize" },
  alone: { f1: "keys", ...(!onMac && { f11: "fullScreen" }) },
};

/** While WebView2 has the focus, the native menu gets no keys, so the page must pass them on. */
export function windowItemOf(event: KeyboardEvent): string | undefined {
  // AltGr arrives as Ctrl and Alt, and types a character.
  if (event.altKey) return undefined;
  return WINDOW_KEYS[hasCommandKey(event) ? "withCommand" : "alone"][event.key.toLowerCase()];
}

const pressed = new EventTarget();

/** `quit` comes from the engine, when the window is closed during a turn. */
export type MenuItem = Shortcut | "checkForUpdates" | "quit";

export const perform = (name: MenuItem): void => void pressed.dispatchEvent(new Event(name));

export function useShortcut(name: MenuItem, handle: () => void): void {
  const onPress = useEffectEvent(handle);
  useEffect(() => {
    const listener = (): void => onPress();
    pressed.addEventListener(name, listener);
    return () => pressed.removeEventListener(name, listener);
  }, [name]);
}
