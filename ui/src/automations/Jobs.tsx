import { CalendarClock, Pencil, Play, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "../components/Button";
import { Confirm } from "../components/Dialog";
import { Menu } from "../components/Menu";
import { Empty, Section } from "../components/Page";
import { Switch } from "../components/Switch";
import { automations } from "../engine/commands";
import type { JobView } from "../engine/protocol";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";
import { JobDialog } from "./JobDialog";
import { RunBadges } from "./Runs";
import { presetName } from "./schedulePresets";
import { useFormatTime } from "./timeZone";

export function Jobs({ jobs }: { jobs: JobView[] }): ReactNode {
  const { automations: words } = useText();
  const [adding, setAdding] = useState(false);
  const add = (
    <Button small icon={Plus} onClick={() => setAdding(true)}>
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
            <JobRow key={job.id} job={job} />
          ))}
        </ul>
      )}
      {adding && <JobDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function JobRow({ job }: { job: JobView }): ReactNode {
  const t = useText();
  const words = t.automations;
  const formatTime = useFormatTime();
  const [open, setOpen] = useState<"edit" | "remove">();
  const close = (): void => setOpen(undefined);
  const { id, name, schedule, is_paused, next_run_at, last_run } = job;
  const idle = is_paused ? words.paused : words.ended;
  const facts = [
    next_run_at === null ? idle : words.next(formatTime(next_run_at)),
    job.repeat !== null && words.runsOf(job.completed, job.repeat),
    words.deliversTo(job.deliver),
  ];
  const usual = schedule.kind === "cron" && presetName(schedule.expression);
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
          {schedule.kind === "once" && words.once}
          {schedule.kind === "interval" && words.every(schedule.minutes)}
          {schedule.kind === "cron" &&
            (usual ? words.usual[usual] : <code>{schedule.expression}</code>)}{" "}
          · {facts.filter(Boolean).join(" · ")}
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
      {open === "edit" && <JobDialog job={job} onClose={close} />}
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
