import { Play, Square } from "lucide-react";
import type { ReactNode } from "react";

import { Button } from "../components/Button";
import { Spinner } from "../components/Spinner";
import { Switch } from "../components/Switch";
import { WithCode } from "../components/WithCode";
import { gateway } from "../engine/commands";
import type { GatewayState } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { useFormatTime } from "./timeZone";

interface Props {
  gateway: GatewayState;
  queued: number;
  outbox: number;
}

export function GatewayCard({
  gateway: { started_at, services },
  queued,
  outbox,
}: Props): ReactNode {
  const { automations: words } = useText();
  const formatTime = useFormatTime();
  const task = useTask<unknown>();
  const isUp = started_at !== null;
  const nameOf = (service: string): string => words.services[service] ?? service;
  return (
    <section className="card" aria-label={words.gateway}>
      <div className="automation">
        <span className="lamp" data-on={isUp} />
        <div className="grow">
          <div className="row">
            <span className="strong" role="status">
              {isUp ? words.up : words.down}
            </span>
            {queued > 0 && <span className="badge">{words.queued(queued)}</span>}
            {outbox > 0 && <span className="badge">{words.inOutbox(outbox)}</span>}
          </div>
          <p className="hint">
            <WithCode text={isUp ? words.upBody(formatTime(started_at)) : words.downBody} />
          </p>
        </div>
        <Button
          look={isUp ? "plain" : "primary"}
          icon={isUp ? Square : Play}
          busy={task.state === "running"}
          onClick={() => task.run(isUp ? gateway.stop : gateway.start)}
        >
          {isUp ? words.stop : words.start}
        </Button>
        {task.state === "failed" && <ProblemNote problem={task.failure} onDismiss={task.reset} />}
      </div>
      <LoginSwitch />
      {Object.entries(services).map(([name, state]) => (
        <div key={name} className="automation service" role="group" aria-label={nameOf(name)}>
          <span className="grow">{nameOf(name)}</span>
          {state.kind === "starting" && <span className="hint">{words.starting}</span>}
          {state.kind === "up" && (
            <span className="hint path truncate">
              {/* The detail of `events` is an English sentence, so it is replaced by a translation. */}
              {name === "events" ? words.experimental : state.detail}
            </span>
          )}
          {state.kind === "failed" && <ProblemNote problem={state.problem} inConfig />}
        </div>
      ))}
    </section>
  );
}

function LoginSwitch(): ReactNode {
  const { automations: words } = useText();
  const isOn = useQuery(gateway.startsAtLogin, []);
  const task = useTask<unknown>();
  const change = (next: boolean): void => {
    if (task.state !== "running")
      task.run(() => gateway.setStartsAtLogin(next).finally(isOn.reload));
  };
  return (
    <div className="automation service">
      <span className="grow">{words.atLogin}</span>
      {task.state === "running" && <Spinner />}
      <Switch label={words.atLogin} checked={isOn.value ?? false} onChange={change} />
      {task.state === "failed" && <ProblemNote problem={task.failure} onDismiss={task.reset} />}
    </div>
  );
}
