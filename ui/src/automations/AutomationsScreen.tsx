import "./automations.css";

import { type ReactNode, useCallback, useState } from "react";

import { Await, Page } from "../components/Page";
import { automations } from "../engine/commands";
import type { Event } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { GatewayCard } from "./GatewayCard";
import { Jobs } from "./Jobs";
import { Runs } from "./Runs";
import { Routes, Subscriptions } from "./Triggers";
import { ZoneContext } from "./zone";

const RUNS_AT_A_TIME = 20;

const isStale = ({ kind }: Event): boolean =>
  kind === "automations_changed" || kind === "settings_changed";

export function AutomationsScreen(): ReactNode {
  const t = useText();
  const [runs, setRuns] = useState(RUNS_AT_A_TIME);
  const query = useQuery(
    useCallback(() => automations.get(runs + 1), [runs]),
    isStale,
  );
  return (
    <Page title={t.automations.title}>
      <Await query={query}>
        {(all) => (
          <ZoneContext value={all.time_zone ?? undefined}>
            <div className="automations">
              <GatewayCard gateway={all.gateway} queued={all.queued_runs} />
              {all.warnings.map((warning, index) => (
                <ProblemNote key={index} problem={warning} tone="warning" inConfig />
              ))}
              <Jobs jobs={all.jobs} />
              <Subscriptions subscriptions={all.subscriptions} />
              <Routes routes={all.routes} />
              <Runs
                runs={all.runs.slice(0, runs)}
                onMore={all.runs.length > runs ? () => setRuns(runs + RUNS_AT_A_TIME) : undefined}
              />
            </div>
          </ZoneContext>
        )}
      </Await>
    </Page>
  );
}
