import { CalendarClock, MessageSquare, Radio, Webhook } from "lucide-react";
import type { ReactNode } from "react";

import { Button, IconButton } from "../components/Button";
import { Section } from "../components/Page";
import { WithCode } from "../components/WithCode";
import type { Problem, Run } from "../engine/protocol";
import { formatDuration } from "../i18n/format";
import { useText } from "../i18n/text";
import { translateProblem } from "../i18n/wording";
import { detailOf } from "../problems/ProblemNote";
import { navigate } from "../shell/route";
import { useFormatTime } from "./timeZone";
import { EmptyRow } from "./Triggers";

const ICONS = { job: CalendarClock, route: Webhook, subscription: Radio };
const TONES = {
  queued: "",
  running: "accent",
  done: "success",
  failed: "error",
  cut_short: "warning",
  capped: "warning",
};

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
  const { title, state, session, undelivered, reply, ended_at } = run;
  const startedAt = run.started_at ?? run.queued_at;
  const Icon = ICONS[run.origin.kind];
  const describe = (problem: Problem): string =>
    [translateProblem(t.problems, problem)[0], detailOf(problem)].filter(Boolean).join(": ");
  const failures = [
    state.kind === "failed" && describe(state.problem),
    state.kind === "cut_short" && t.automations.cutShortBody,
    state.kind === "capped" && t.automations.cappedBody(state.limit),
    undelivered && describe(undelivered),
  ];
  return (
    <li className="automation run" aria-label={title}>
      <Icon className="faint" />
      <div className="grow">
        <div className="row">
          <span className="strong truncate">{title}</span>
          <RunBadges run={run} />
        </div>
        {reply && <p className="hint truncate">{reply}</p>}
        {failures.map(
          (text, index) =>
            text && (
              <p key={index} className="hint path">
                <WithCode text={text} />
              </p>
            ),
        )}
      </div>
      <div className="hint numeric fixed">
        <div>{formatTime(startedAt)}</div>
        {state.kind === "done" && ended_at !== null && (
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

export function RunBadges({ run: { state, denied_calls, undelivered } }: { run: Run }): ReactNode {
  const { automations: words } = useText();
  return (
    <>
      <span className={`badge ${TONES[state.kind]}`}>{words.states[state.kind]}</span>
      {denied_calls > 0 && <span className="badge warning">{words.denied(denied_calls)}</span>}
      {undelivered && <span className="badge warning">{words.undelivered}</span>}
    </>
  );
}
