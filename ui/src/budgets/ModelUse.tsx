import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Section } from "../components/Page";
import type { ChatUsage } from "../engine/protocol";
import { useText } from "../i18n/text";
import { formatNumber } from "../i18n/wording";
import { cachedPercent, formatDollars } from "./amounts";
import { SpenderName } from "./UnitSpending";

const SHOWN_AT_FIRST = 8;

export function ModelUse({ chats }: { chats: ChatUsage[] }): ReactNode {
  const t = useText();
  const [whole, setWhole] = useState(false);
  const shown = whole ? chats : chats.slice(0, SHOWN_AT_FIRST);
  const columns = ["chat", "tokensIn", "cacheHits", "tokensOut", "cost"] as const;
  if (chats.length === 0) {
    return (
      <Section title={t.budgets.modelUse}>
        <p className="card padded muted">{t.budgets.noModelUse}</p>
      </Section>
    );
  }
  return (
    <Section title={t.budgets.modelUse}>
      <div className="card">
        <table className="figures numeric" aria-label={t.budgets.modelUse}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column} scope="col">
                  {t.budgets[column]}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ id, title, usage }) => (
              <tr key={id}>
                <th scope="row">
                  <SpenderName spender={{ kind: "chat", id, title }} />
                </th>
                <td>{formatNumber(usage.input_tokens)}</td>
                <td title={t.common.tokens(formatNumber(usage.cache_read_tokens))}>
                  {cachedPercent(usage)}%
                </td>
                <td>{formatNumber(usage.output_tokens)}</td>
                <td>
                  {usage.cost === null ? (
                    <span className="faint">–</span>
                  ) : (
                    formatDollars(usage.cost)
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="row">
        <p className="hint grow">{t.budgets.modelUseHint}</p>
        {shown.length < chats.length && (
          <Button look="quiet" small onClick={() => setWhole(true)}>
            {t.budgets.showAll(chats.length)}
          </Button>
        )}
      </div>
    </Section>
  );
}
