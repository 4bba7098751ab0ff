import { CalendarClock, Pencil, Play, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Confirm } from "../components/Dialog";
import { Menu } from "../components/Menu";
import { Empty, Section } from "../components/Page";
import { Switch } from "../components/Switch";
import { automations, gateway } from "../engine/commands";
import type { JobView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { JobDialog } from "./JobDialog";
import { formatClock, formatWeekday, recurrenceOf } from "./recurrence";
import { RunBadges } from "./RunStatus";
import { targetName } from "./targets";
import { useFormatTime } from "./timeZone";

export function Jobs({ jobs, chats }: { jobs: JobView[]; chats: string[] }): ReactNode {
  const { automations: words } = useText();
  const [adding, setAdding] = useState<"first" | "another">();
  // Without the gateway a job never runs. After the first, a stopped gateway is the user's choice.
  const startGateway = (): void => runWithToast(gateway.start());
  const add = (
    <Button small icon={Plus} onClick={() => setAdding(jobs.length === 0 ? "first" : "another")}>
      {words.newJob}
    </Button>
  );
  return (
    <Section title={words.jobs} actions={add}>
      {jobs.length === 0 ? (
        <div className="card">
          <Empty icon={CalendarClock} title={words.noJobs} body={words.noJobsBody} />
        </div>
      ) : (
        <ul className="card">
          {jobs.map((job) => (
            <JobRow key={job.id} job={job} chats={chats} />
          ))}
        </ul>
      )}
      {adding && (
        <JobDialog
          chats={chats}
          onSaved={adding === "first" ? startGateway : undefined}
          onClose={() => setAdding(undefined)}
        />
      )}
    </Section>
  );
}

function JobRow({ job, chats }: { job: JobView; chats: string[] }): ReactNode {
  const t = useText();
  const words = t.automations;
  const formatTime = useFormatTime();
  const [open, setOpen] = useState<"edit" | "remove">();
  const close = (): void => setOpen(undefined);
  const { id, name, is_paused, next_run_at, last_run } = job;
  const idle = is_paused ? words.paused : words.ended;
  const facts = [
    next_run_at === null ? idle : words.next(formatTime(next_run_at)),
    job.repeat !== null && words.runsOf(job.completed, job.repeat),
    words.deliversTo(targetName(t, job.deliver)),
  ];
  const actions = [
    { label: words.runNow, icon: Play, onSelect: () => runWithToast(automations.runJob(id)) },
    { label: words.edit, icon: Pencil, onSelect: () => setOpen("edit") },
    { label: t.common.remove, icon: Trash2, danger: true, onSelect: () => setOpen("remove") },
  ];
  return (
    <li className="automation" aria-label={name}>
      <span className="tile">
        <CalendarClock />
      </span>
      <div className="grow">
        <div className="row">
          <span className="strong truncate" title={job.prompt}>
            {name}
          </span>
          {last_run && <RunBadges run={last_run} />}
        </div>
        <p className="hint">
          <ScheduleName job={job} /> · {facts.filter(Boolean).join(" · ")}
        </p>
      </div>
      {(is_paused || next_run_at !== null) && (
        <Switch
          label={t.common.enable(name)}
          checked={!is_paused}
          onChange={(isOn) => runWithToast(automations.setPaused(id, !isOn))}
        />
      )}
      <Menu label={t.common.moreFor(name)} actions={actions} />
      {open === "edit" && <JobDialog job={job} chats={chats} onClose={close} />}
      {open === "remove" && (
        <Confirm
          title={t.common.removeTitle(name)}
          body={words.removeBody}
          onConfirm={() => automations.removeJob(id)}
          onClose={close}
        />
      )}
    </li>
  );
}

function ScheduleName({ job }: { job: JobView }): ReactNode {
  const { automations: words, locale } = useText();
  const { repeat, hour, minute, weekday, day, minutes, text } = recurrenceOf(job);
  const time = formatClock(locale, hour, minute);
  switch (repeat) {
    case "once":
      return words.repeats.once;
    case "interval":
      return words.every(minutes);
    case "daily":
    case "weekdays":
      return words.at(words.repeats[repeat], time);
    case "weekly":
      return words.at(words.weeklyOn(formatWeekday(locale, weekday)), time);
    case "monthly":
      return words.at(words.monthlyOn(day), time);
    case "custom":
      return <code>{text}</code>;
  }
}
