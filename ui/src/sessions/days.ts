import type { ChatSummary, ProjectRef } from "../engine/protocol";
import type { Text } from "../i18n/text";

export interface Group {
  /**
   * It stays the same past midnight and in another language, so a row's open dialog is not closed.
   */
  key: string;
  label: string;
  project?: ProjectRef;
  chats: ChatSummary[];
}

export const nextMidnight = (now: number): number => new Date(now).setHours(24, 0, 0, 0);

/** Names the local day of a moment. */
export function dayLabeller(now: number, t: Text): (at: number) => string {
  const today = new Date(now);
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  return (at) => {
    const date = new Date(at);
    if (date.toDateString() === today.toDateString()) return t.sessions.today;
    if (date.toDateString() === yesterday.toDateString()) return t.sessions.yesterday;
    const isThisYear = date.getFullYear() === today.getFullYear();
    return date.toLocaleDateString(
      t.locale,
      isThisYear ? { month: "long", day: "numeric" } : { dateStyle: "long" },
    );
  };
}

/** The pinned chats, then each project's, and then the others by the day of their last change. */
export function grouped(chats: ChatSummary[], now: number, t: Text): Group[] {
  const dayOf = dayLabeller(now, t);
  const groups = new Map<string, Group>();
  // Naming a day is slow, so each is named once.
  const headOf = ({ pinned, project, updated_at }: ChatSummary): Omit<Group, "chats"> => {
    if (pinned) return { key: "pinned", label: t.chatList.pinned };
    if (project) return { key: project.folder, label: project.name, project };
    const key = new Date(updated_at).toDateString();
    return groups.get(key) ?? { key, label: dayOf(updated_at) };
  };
  for (const chat of chats) {
    const head = headOf(chat);
    const group = groups.get(head.key) ?? { ...head, chats: [] };
    group.chats.push(chat);
    groups.set(head.key, group);
  }
  const rank = ({ key, project }: Group): number => (key === "pinned" ? 0 : project ? 1 : 2);
  return [...groups.values()].sort((one, other) => rank(one) - rank(other));
}
