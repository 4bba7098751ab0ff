// How a run stands, for the list of runs and for the inbox.
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { WithCode } from "../components/WithCode";
import { automations } from "../engine/commands";
import type { Problem, Run, RunState } from "../engine/protocol";
import { useText } from "../i18n/text";
import { listNames, translateProblem } from "../i18n/wording";
import { detailOf } from "../problems/ProblemNote";
import { runWithToast } from "../problems/report";
import { useFormatTime } from "./timeZone";

const TONES: Record<RunState["kind"], string> = {
  queued: "",
  running: "accent",
  waiting: "accent",
  done: "success",
  done_with_problems: "warning",
  failed: "error",
  cut_short: "warning",
  capped: "warning",
};

export function RunBadges({ run: { state, undelivered, is_sending } }: { run: Run }): ReactNode {
  const { automations: words } = useText();
  return (
    <>
      <span className={`badge ${TONES[state.kind]}`}>{words.states[state.kind]}</span>
      {is_sending && <span className="badge">{words.sending}</span>}
      {undelivered && !is_sending && <span className="badge error">{words.undelivered}</span>}
    </>
  );
}

/** A line for each thing that has gone wrong. */
export function RunProblems({ run }: { run: Run }): ReactNode {
  const t = useText();
  const words = t.automations;
  const formatTime = useFormatTime();
  const { state, denied_calls, failed_calls, servers_down, undelivered } = run;
  const describe = (problem: Problem): string =>
    [translateProblem(t.problems, problem)[0], detailOf(problem)].filter(Boolean).join(": ");
  const counts = [
    denied_calls > 0 && words.denied(denied_calls),
    failed_calls > 0 && words.failedCalls(failed_calls),
    servers_down.length > 0 && words.serversDown(listNames(servers_down)),
  ];
  const lines = [
    state.kind === "failed" && describe(state.problem),
    state.kind === "waiting" &&
      `${words.goesOn(formatTime(state.until))} · ${describe(state.problem)}`,
    state.kind === "cut_short" && words.cutShortBody,
    state.kind === "capped" && words.cappedBody(state.limit),
    counts.filter(Boolean).join(" · "),
    undelivered && describe(undelivered),
  ];
  return lines.map(
    (text, index) =>
      text && (
        <p key={index} className="hint path">
          <WithCode text={text} />
        </p>
      ),
  );
}

export function RunAgainButton({ run: { id, state, can_run_again } }: { run: Run }): ReactNode {
  const { automations: words } = useText();
  if (!can_run_again) return null;
  const hasFailed = state.kind === "failed" || state.kind === "cut_short";
  return (
    <Button small icon={RotateCw} onClick={() => runWithToast(automations.runAgain(id))}>
      {hasFailed ? words.runAgain : words.sendAgain}
    </Button>
  );
}
