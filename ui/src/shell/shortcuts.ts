const KEYS = { newChat: "n", search: "k", settings: "," };

export type Shortcut = keyof typeof KEYS;

const onMac = navigator.userAgent.includes("Macintosh");

export function shortcutLabel(shortcut: Shortcut): string {
  return `${onMac ? "⌘" : "Ctrl "}${KEYS[shortcut].toUpperCase()}`;
}

export function shortcutOf(event: KeyboardEvent): Shortcut | undefined {
  if (!(onMac ? event.metaKey : event.ctrlKey) || event.altKey || event.shiftKey) return undefined;
  return (Object.keys(KEYS) as Shortcut[]).find((name) => KEYS[name] === event.key.toLowerCase());
}
