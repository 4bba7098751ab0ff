import { type ReactNode, useState } from "react";

import { Await, Page } from "../components/Page";
import { automations } from "../engine/commands";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { ProblemNotes } from "../problems/ProblemNote";
import { DroppedDeliveries } from "./Drops";
import { GatewayCard } from "./GatewayCard";
import { Jobs } from "./Jobs";
import { Runs } from "./Runs";
import { TimeZoneContext } from "./timeZone";
import { Routes, Subscriptions } from "./Triggers";

const PAGE_SIZE = 20;

export function AutomationsScreen(): ReactNode {
  const t = useText();
  const [runs, setRuns] = useState(PAGE_SIZE);
  const query = useQuery(automations.get, [runs + 1], ["automations_changed", "settings_changed"]);
  return (
    <Page title={t.automations.title}>
      <Await query={query}>
        {(all) => (
          <TimeZoneContext value={all.time_zone ?? undefined}>
            <div className="stack automations">
              <GatewayCard gateway={all.gateway} queued={all.queued_runs} outbox={all.outbox} />
              <ProblemNotes problems={all.warnings} inConfig />
              <Jobs jobs={all.jobs} chats={all.chats} />
              <Subscriptions subscriptions={all.subscriptions} />
              <Routes routes={all.routes} />
              <DroppedDeliveries drops={all.drops} />
              <Runs
                runs={all.runs.slice(0, runs)}
                onMore={all.runs.length > runs ? () => setRuns(runs + PAGE_SIZE) : undefined}
              />
            </div>
          </TimeZoneContext>
        )}
      </Await>
    </Page>
  );
}
