import { formatAmount, isZero } from "../budgets/amounts";
import type { PriceQuote, BudgetPeriod } from "../engine/protocol";
import type { Text } from "../i18n/text";

/** Translates a quote. The engine has chosen which periods to mention. */
export function priceSentences({ quote: t }: Text, quote: PriceQuote): string[] {
  const { low, high, note } = quote.price;
  const { server, unit, used, limits } = quote.meter;
  const usedIn = (span: BudgetPeriod): string =>
    span === "chat"
      ? t.chat(formatAmount(used.chat, unit), server, isZero(limits.chat) ? null : limits.chat)
      : t[span](formatAmount(used[span], unit), limits[span]);
  return [
    low === high
      ? t.about(formatAmount(high, unit), note)
      : t.range(`${low}-${high} ${unit}`, note),
    ...quote.used_spans.map(usedIn),
    ...quote.passes.map((span) => t.passes(span, formatAmount(limits[span], unit))),
  ];
}
