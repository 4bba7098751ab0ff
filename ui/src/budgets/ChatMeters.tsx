import { Wallet } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";

import { GoToButton } from "../components/Button";
import type { Meter, SessionId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { isZero, levelOf, percentOf, reachedLimit, SPANS } from "./amounts";
import { Bar, formatSpending, Gauge } from "./Gauge";
import { useChatBudget } from "./useChatBudget";

/** A meter for each paid server. */
export function ChatMeters({ session }: { session: SessionId | null }): ReactNode {
  return useChatBudget(session)?.meters.map((meter) => (
    <ServerMeter key={`${meter.server} ${meter.unit}`} meter={meter} />
  ));
}

function ServerMeter({ meter }: { meter: Meter }): ReactNode {
  const t = useText();
  const { server, used, limits } = meter;
  const held = reachedLimit(meter);
  return (
    <Popover.Root>
      <Popover.Trigger className="row standing-mark">
        <Wallet />
        <span className="truncate">{server}</span>{" "}
        {!isZero(limits.chat) && (
          <Bar
            percent={percentOf(used.chat, limits.chat)}
            level={levelOf(used.chat, limits.chat)}
          />
        )}
        <span className="numeric">{formatSpending(t, meter, "chat")}</span>{" "}
        {held && <span className={`level ${held.level}`}>{t.budgets[held.level][held.span]}</span>}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="stack menu meter-popover"
          aria-label={server}
          side="top"
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          {SPANS.map((span) => (
            <Gauge key={span} meter={meter} span={span} />
          ))}
          <GoToButton
            to={{ screen: "server", name: server, tab: "budget" }}
            label={t.budgets.edit}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
