import type { Text } from "../i18n/text";

/** Such as "Inbox", or "Telegram 12345" for `telegram:12345`. */
export function targetName({ automations: words }: Text, target: string): string {
  if (target === "inbox") return words.inbox.title;
  if (target === "log") return words.logOnly;
  const [app = "", ...chat] = target.split(":");
  return `${words.services[app] ?? app} ${chat.join(":")}`.trim();
}
