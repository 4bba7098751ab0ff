import { Radio, Trash2, Webhook } from "lucide-react";
import { type ReactNode, useState } from "react";

import { IconButton, OpenConfigButton } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { Confirm } from "../components/Dialog";
import { Section } from "../components/Page";
import { WithCode } from "../components/WithCode";
import { automations } from "../engine/commands";
import type { RouteView, SubscriptionView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { targetName } from "./targets";

export function Subscriptions({ subscriptions }: { subscriptions: SubscriptionView[] }): ReactNode {
  const { automations: words } = useText();
  return (
    <Section
      title={words.subscriptions}
      actions={<span className="badge">{words.experimental}</span>}
    >
      <ul className="card">
        {subscriptions.length === 0 && <EmptyRow text={words.noSubscriptions} />}
        {subscriptions.map((it) => (
          <SubscriptionRow key={it.id} subscription={it} />
        ))}
      </ul>
    </Section>
  );
}

function SubscriptionRow({ subscription }: { subscription: SubscriptionView }): ReactNode {
  const t = useText();
  const words = t.automations;
  const [ending, setEnding] = useState(false);
  const { id, server, event, instructions, deliver, is_polled, is_active, problem } = subscription;
  const name = `${server} · ${event}`;
  return (
    <li className="automation" aria-label={name}>
      <span className="tile">
        <Radio />
      </span>
      <div className="grow">
        <div className="row">
          <span className="strong truncate">{name}</span>
          {!is_active && !problem && <span className="badge">{words.waiting}</span>}
        </div>
        <p className="muted as-typed instructions">{instructions}</p>
        <p className="hint">
          {is_polled ? words.polled : words.pushed} · {words.deliversTo(targetName(t, deliver))}
          {subscription.arguments !== "{}" && ` · ${subscription.arguments}`}
        </p>
      </div>
      <RunsToday {...subscription} />
      <IconButton
        small
        icon={Trash2}
        label={words.unsubscribeFrom(name)}
        onClick={() => setEnding(true)}
      />
      {problem && <ProblemNote problem={problem} tone="warning" />}
      {ending && (
        <Confirm
          title={words.unsubscribeFrom(name)}
          body={words.unsubscribeBody}
          action={words.unsubscribe}
          onConfirm={() => automations.endSubscription(id)}
          onClose={() => setEnding(false)}
        />
      )}
    </li>
  );
}

export function Routes({ routes }: { routes: RouteView[] }): ReactNode {
  const t = useText();
  const words = t.automations;
  return (
    <Section title={words.routes} actions={<OpenConfigButton label={words.editRoutes} />}>
      <ul className="card">
        {routes.length === 0 && <EmptyRow text={words.noRoutes} />}
        {routes.map((route) => (
          <li key={route.name} className="automation" aria-label={route.name}>
            <span className="tile">
              <Webhook />
            </span>
            <div className="grow">
              <p className="strong truncate">{route.name}</p>
              {!route.problem && (
                <p className="hint path">
                  {route.url} · {words.deliversTo(targetName(t, route.deliver))}
                </p>
              )}
            </div>
            {route.problem ? (
              <ProblemNote problem={route.problem} tone="warning" inConfig />
            ) : (
              <>
                <RunsToday {...route} />
                <CopyButton text={route.url} label={words.copyAddress} />
              </>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function RunsToday({
  runs_today,
  daily_cap,
}: Pick<RouteView, "runs_today" | "daily_cap">): ReactNode {
  const { automations: words } = useText();
  return runs_today >= daily_cap ? (
    <span className="badge warning">{words.capReached(daily_cap)}</span>
  ) : (
    <span className="hint numeric fixed">{words.today(runs_today, daily_cap)}</span>
  );
}

export function EmptyRow({ text }: { text: string }): ReactNode {
  return (
    <li className="automation">
      <p className="muted">
        <WithCode text={text} />
      </p>
    </li>
  );
}
