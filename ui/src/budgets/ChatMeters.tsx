import { Wallet } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Popover } from "../components/Popover";
import { budgets } from "../engine/commands";
import type { Meter, SessionId } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { isZero, levelOf, percentOf, reachedLimit, SPANS } from "./amounts";
import { Bar, formatSpending, Gauge } from "./Gauge";
import { editBudget, payeeName } from "./payees";
import { useChatBudget } from "./useChatBudget";

/** A meter for each server that this chat has paid, or that is near a limit. */
export function ChatMeters({ session }: { session: SessionId | null }): ReactNode {
  const hasNews = (meter: Meter): boolean => !isZero(meter.used.chat) || !!reachedLimit(meter);
  return useChatBudget(session)
    ?.meters.filter(hasNews)
    .map((meter) => (
      <ServerMeter key={`${meter.server} ${meter.unit}`} meter={meter} session={session} />
    ));
}

function ServerMeter({ meter, session }: { meter: Meter; session: SessionId | null }): ReactNode {
  const t = useText();
  const { server, used, limits } = meter;
  const [isOpen, setOpen] = useState(false);
  const held = reachedLimit(meter);
  return (
    <Popover
      button={(props) => (
        <button type="button" className="row standing-mark" {...props}>
          <Wallet />
          <span className="truncate">{payeeName(t, server)}</span>{" "}
          {!isZero(limits.chat) && (
            <Bar
              percent={percentOf(used.chat, limits.chat)}
              level={levelOf(used.chat, limits.chat)}
            />
          )}
          <span className="numeric">{formatSpending(t, meter, "chat")}</span>{" "}
          {held && (
            <span className={`level ${held.level}`}>{t.budgets[held.level][held.span]}</span>
          )}
        </button>
      )}
      isOpen={isOpen}
      onOpenChange={setOpen}
      className="stack menu meter-popover"
      aria-label={payeeName(t, server)}
    >
      {SPANS.map((span) => (
        <Gauge key={span} meter={meter} span={span} />
      ))}
      <div className="row">
        <Button small onClick={() => editBudget(server)}>
          {t.budgets.edit}
        </Button>
        {session && !isZero(used.chat) && (
          <Button
            small
            title={t.budgets.resetHint}
            onClick={() => runWithToast(budgets.reset(session))}
          >
            {t.budgets.reset}
          </Button>
        )}
      </div>
    </Popover>
  );
}
