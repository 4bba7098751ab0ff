import type { ReactNode } from "react";

import { GoToButton } from "../components/Button";
import { Note } from "../components/Note";
import type { ChatBudget } from "../engine/protocol";
import { useText } from "../i18n/text";
import { SPANS } from "./amounts";
import { formatSpending } from "./Gauge";
import { costOf, tokensOf } from "./usage";

interface Props {
  budget: ChatBudget;
  onDismiss: () => void;
}

/** The answer to `/budget`. */
export function BudgetNote({ budget, onDismiss }: Props): ReactNode {
  const t = useText();
  const open = <GoToButton to={{ screen: "budgets" }} label={t.budgets.open} />;
  return (
    <Note tone="info" title={t.budgets.ofChat} actions={open} onDismiss={onDismiss}>
      <dl className="budget-lines numeric">
        {budget.meters.map((meter) => (
          <div key={`${meter.server} ${meter.unit}`}>
            <dt className="truncate">{meter.server}</dt>
            <dd>
              {SPANS.map((span) => (
                <span key={span}>
                  <span className="muted">{t.budgets.spans[span]}</span>{" "}
                  {formatSpending(t, meter, span)}
                </span>
              ))}
            </dd>
          </div>
        ))}
        <div>
          <dt>{t.models.model}</dt>
          <dd>{[tokensOf(t, budget), costOf(t, budget)].filter(Boolean).join(" · ")}</dd>
        </div>
      </dl>
      {budget.meters.length === 0 && <p className="muted">{t.budgets.noPaidServer}</p>}
    </Note>
  );
}
