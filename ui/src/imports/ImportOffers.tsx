import { Import } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { imports } from "../engine/commands";
import type { ImportPlan, ImportSource } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { type Text, useText } from "../i18n/text";
import { itemsWithOutcome, SOURCE_NAMES } from "./sources";

const KINDS = ["server", "skill", "instructions", "deny_rule"] as const;

function summary(t: Text, plan: ImportPlan): string {
  const items = itemsWithOutcome(plan, "new");
  return KINDS.flatMap((kind) => {
    const count = items.filter((item) => item.kind === kind).length;
    return count > 0 ? [t.imports.counts[kind](count)] : [];
  }).join(" · ");
}

/** A row for each other app that has something to import. The dialog shows any failure. */
export function ImportOffers({
  onReview,
}: {
  onReview: (source: ImportSource) => void;
}): ReactNode {
  const t = useText();
  const offers = useQuery(imports.offers, [], "skills_changed");
  if (offers.state !== "ready" || offers.value.length === 0) return null;
  return (
    <section className="import-offers" aria-label={t.imports.found}>
      <p className="hint">{t.imports.found}</p>
      <ul>
        {offers.value.map((plan) => (
          <li key={plan.source} className="row">
            <Import className="muted" />
            <span className="strong">{SOURCE_NAMES[plan.source]}</span>
            <span className="hint grow">{summary(t, plan)}</span>
            <Button
              small
              aria-label={t.imports.reviewNamed(SOURCE_NAMES[plan.source])}
              onClick={() => onReview(plan.source)}
            >
              {t.imports.review}
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
