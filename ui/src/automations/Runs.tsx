import { CalendarClock, MessageSquare, Radio, Webhook } from "lucide-react";
import type { ReactNode } from "react";

import { Button, IconButton } from "../components/Button";
import { Section } from "../components/Page";
import type { Run } from "../engine/protocol";
import { formatDuration } from "../i18n/format";
import { useText } from "../i18n/text";
import { navigate } from "../shell/route";
import { RunAgainButton, RunBadges, RunProblems } from "./RunStatus";
import { useFormatTime } from "./timeZone";
import { EmptyRow } from "./Triggers";

const ICONS = { job: CalendarClock, route: Webhook, subscription: Radio };

export function Runs({ runs, onMore }: { runs: Run[]; onMore?: () => void }): ReactNode {
  const { automations: words } = useText();
  return (
    <Section title={words.runs}>
      <ul className="card">
        {runs.length === 0 && <EmptyRow text={words.noRuns} />}
        {runs.map((run) => (
          <RunRow key={run.id} run={run} />
        ))}
      </ul>
      {onMore && (
        <div>
          <Button small onClick={onMore}>
            {words.earlier}
          </Button>
        </div>
      )}
    </Section>
  );
}

function RunRow({ run }: { run: Run }): ReactNode {
  const t = useText();
  const formatTime = useFormatTime();
  const { title, state, session, reply, ended_at } = run;
  const startedAt = run.started_at ?? run.queued_at;
  const Icon = ICONS[run.origin.kind];
  return (
    <li className="automation run" aria-label={title}>
      <Icon className="faint" />
      <div className="grow">
        <div className="row">
          <span className="strong truncate">{title}</span>
          <RunBadges run={run} />
        </div>
        {reply && <p className="hint truncate">{reply}</p>}
        <RunProblems run={run} />
      </div>
      <RunAgainButton run={run} />
      <div className="hint numeric fixed">
        <div>{formatTime(startedAt)}</div>
        {state.kind.startsWith("done") && ended_at !== null && (
          <div>{formatDuration(t, Math.max(0, ended_at - startedAt))}</div>
        )}
      </div>
      <IconButton
        small
        icon={MessageSquare}
        label={t.automations.openChat}
        disabled={session === null}
        onClick={() => navigate({ screen: "chat", session })}
      />
    </li>
  );
}
