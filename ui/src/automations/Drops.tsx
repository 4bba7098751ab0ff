import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { Section } from "../components/Page";
import { automations } from "../engine/commands";
import type { Drops } from "../engine/protocol";
import { useText } from "../i18n/text";
import { formatNumber } from "../i18n/wording";
import { runWithToast } from "../problems/report";
import { useFormatTime } from "./timeZone";

/** The deliveries that started no run, by source and reason. */
export function DroppedDeliveries({ drops }: { drops: Drops[] }): ReactNode {
  const words = useText().automations.drops;
  const formatTime = useFormatTime();
  if (drops.length === 0) return null;
  const clear = (
    <Button small onClick={() => runWithToast(automations.clearDrops())}>
      {words.clear}
    </Button>
  );
  return (
    <Section title={words.title} actions={clear}>
      <ul className="card">
        {drops.map(({ source, reason, count, last_at }) => (
          <li key={source + reason} className="automation run">
            <span className="strong numeric count">{formatNumber(count)}</span>
            <div className="grow">
              <p className="strong truncate">{source || words.noSource}</p>
              <p className="hint">{words.reasons[reason]}</p>
            </div>
            <span className="hint numeric fixed">{formatTime(last_at)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
