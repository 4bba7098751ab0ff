import { sessionStore } from "../components/sessionStore";
import type { BudgetDraft, PriceDraft } from "../engine/protocol";

/** Holds only the edited fields, so that saving keeps other changes made to the file meanwhile. */
export type Edits = Partial<BudgetDraft>;

// Edits survive a change of tab or screen, and a reload, until they are saved or discarded.
const useStore = sessionStore<{ servers: [name: string, edits: Edits][] }>("budget-edits", {
  servers: [],
});

export const useEdits = (server: string): Edits | undefined =>
  useStore(({ servers }) => servers.find(([name]) => name === server)?.[1]);

export function setEdits(server: string, edits: Edits | undefined): void {
  const others = useStore.getState().servers.filter(([name]) => name !== server);
  useStore.setState({ servers: edits ? [...others, [server, edits]] : others });
}

/** Merges `changed` into `prices`, by tool name. */
export function withPrices(prices: PriceDraft[], changed: PriceDraft[]): PriceDraft[] {
  return [...new Map([...prices, ...changed].map((row) => [row.tool, row])).values()];
}

export function applyEdits(saved: BudgetDraft, edits: Edits = {}): BudgetDraft {
  return { ...saved, ...edits, prices: withPrices(saved.prices, edits.prices ?? []) };
}

/** A figure that was typed with an input method has full-width digits. */
export const normalizeNumber = (typed: string): string => typed.normalize("NFKC").trim();

export function toSave(draft: BudgetDraft): BudgetDraft {
  return {
    prices: draft.prices
      .map(({ tool, price, note }) => ({ tool, price: normalizeNumber(price), note: note.trim() }))
      .filter(({ price }) => price !== ""),
    unit: draft.unit.trim(),
    chat_limit: normalizeNumber(draft.chat_limit),
    daily_limit: normalizeNumber(draft.daily_limit),
    monthly_limit: normalizeNumber(draft.monthly_limit),
  };
}
