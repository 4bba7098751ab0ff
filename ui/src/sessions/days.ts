import type { ChatSummary } from "../engine/protocol";
import type { Text } from "../i18n/text";

export interface Group {
  /**
   * It stays the same past midnight and in another language, so a row's open dialog is not closed.
   */
  key: string;
  label: string;
  chats: ChatSummary[];
}

export const nextMidnight = (now: number): number => new Date(now).setHours(24, 0, 0, 0);

/** Names the local day of a moment. */
export function dayLabeller(now: number, t: Text): (at: number) => string {
  const today = new Date(now);
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  const thisYear = new Intl.DateTimeFormat(t.locale, { month: "long", day: "numeric" });
  const otherYear = new Intl.DateTimeFormat(t.locale, { dateStyle: "long" });
  return (at) => {
    const date = new Date(at);
    if (date.toDateString() === today.toDateString()) return t.sessions.today;
    if (date.toDateString() === yesterday.toDateString()) return t.sessions.yesterday;
    return (date.getFullYear() === today.getFullYear() ? thisYear : otherYear).format(date);
  };
}

/** The pinned chats, which come first, and then the others by the day of their last change. */
export function byDay(chats: ChatSummary[], now: number, t: Text): Group[] {
  const dayOf = dayLabeller(now, t);
  const groups: Group[] = [];
  for (const chat of chats) {
    const label = chat.pinned ? t.chatList.pinned : dayOf(chat.updated_at);
    const key = chat.pinned ? "pinned" : new Date(chat.updated_at).toDateString();
    const last = groups.at(-1);
    if (last?.key === key) last.chats.push(chat);
    else groups.push({ key, label, chats: [chat] });
  }
  return groups;
}
