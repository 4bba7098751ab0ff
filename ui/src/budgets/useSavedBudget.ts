import { budgets } from "../engine/commands";
import type { BudgetDraft } from "../engine/protocol";
import { type Query, useQuery } from "../engine/useQuery";

export const DEFAULT_UNIT = "credits";

/** A server's prices and limits, as the file has them. */
export function useSavedBudget(server: string): Query<BudgetDraft> {
  return useQuery(budgets.draft, [server], ["servers_changed", "settings_changed"]);
}
