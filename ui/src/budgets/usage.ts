import type { ChatBudget } from "../engine/protocol";
import { formatCount } from "../i18n/format";
import type { Text } from "../i18n/text";
import { cachedPercent, formatDollars, formatExactDollars, isZero } from "./amounts";

/** A chat's tokens and cache hits, at a glance. */
export function tokensOf(t: Text, { usage }: ChatBudget): string {
  const tokens = t.chat.usage(
    formatCount(t, usage.input_tokens),
    formatCount(t, usage.output_tokens),
  );
  if (usage.cache_read_tokens === 0) return tokens;
  return `${tokens} · ${t.budgets.cached(cachedPercent(usage))}`;
}

/** A chat's model cost and its limit, or `null` if no price is known. */
export function costOf(t: Text, { usage: { cost }, model_limit }: ChatBudget): string | null {
  if (cost === null) return null;
  if (isZero(model_limit)) return formatDollars(cost);
  return t.budgets.usedOf(formatDollars(cost), formatExactDollars(model_limit));
}
