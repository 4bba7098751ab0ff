import { ChartColumn } from "lucide-react";
import { type ReactNode, useState } from "react";

import { isZero, levelOf } from "../budgets/amounts";
import { costOf, tokensOf } from "../budgets/usage";
import { useChatBudget } from "../budgets/useChatBudget";
import { Button } from "../components/Button";
import { Popover } from "../components/Popover";
import type { SessionId } from "../engine/protocol";
import { formatCount } from "../i18n/format";
import { useText } from "../i18n/text";

export function ChatUsage({ session }: { session: SessionId }): ReactNode {
  const t = useText();
  const budget = useChatBudget(session);
  const [isOpen, setOpen] = useState(false);
  if (!budget) return null;
  const { input_tokens, output_tokens, cache_read_tokens, reasoning_tokens, cost } = budget.usage;
  if (input_tokens + output_tokens === 0) return null;
  const isFree = isZero(cost ?? "0");
  const level = levelOf(cost ?? "0", budget.model_limit);
  return (
    <Popover
      button={(props) => (
        <Button
          look="quiet"
          small
          icon={isFree ? ChartColumn : undefined}
          aria-label={isFree ? t.chat.usageTitle : undefined}
          {...props}
        >
          {!isFree && (
            <span className={level === "under" ? "numeric" : `numeric level ${level}`}>
              {costOf(t, budget)}
            </span>
          )}
        </Button>
      )}
      isOpen={isOpen}
      onOpenChange={setOpen}
      className="menu meter-popover"
      aria-label={t.chat.usageTitle}
      align="end"
    >
      <p className="strong numeric">{tokensOf(t, budget)}</p>
      <p className="hint">
        {t.chat.usageInFull(input_tokens, cache_read_tokens, output_tokens, reasoning_tokens)}
      </p>
    </Popover>
  );
}

export function ContextMeter({ used, size }: { used: number; size: number | null }): ReactNode {
  const t = useText();
  if (used === 0) return null;
  if (!size) {
    return (
      <span data-tooltip={t.chat.contextUnknown(used)} className="row meter">
        {t.common.tokens(formatCount(t, used))}
      </span>
    );
  }
  const percent = Math.min(100, Math.ceil((used / size) * 100));
  return (
    <span
      data-tooltip={t.chat.contextUsed(used, size)}
      className={percent >= 85 ? "row meter full" : "row meter"}
      role="meter"
      aria-label={t.chat.context}
      aria-valuenow={percent}
      aria-valuetext={t.chat.contextUsed(used, size)}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <circle cx="8" cy="8" r="6" />
        <circle cx="8" cy="8" r="6" pathLength="100" strokeDasharray={`${percent} 100`} />
      </svg>
      {percent}%
    </span>
  );
}
