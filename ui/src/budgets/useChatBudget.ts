import { budgets } from "../engine/commands";
import type { ChatBudget, Event, SessionId } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";

/** Whether the event can change spending. A saved reply does, since it used the model. */
export const changesSpending = (event: Event): boolean =>
  ["spending_changed", "settings_changed", "servers_changed", "chats_changed"].includes(
    event.kind,
  ) ||
  (event.kind === "chat" && event.event.kind === "saved");

export function useChatBudget(session: SessionId | null): ChatBudget | undefined {
  return useQuery(budgets.ofChat, [session], changesSpending).value;
}
