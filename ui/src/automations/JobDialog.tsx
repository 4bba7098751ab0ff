import { type ReactNode, use, useState } from "react";

import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Disclosure } from "../components/Disclosure";
import { AreaField, Form, FormButtons, TextField } from "../components/Field";
import { automations } from "../engine/commands";
import type { JobDraft, JobView } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { SCHEDULE_PRESETS } from "./schedulePresets";
import { TimeZoneContext, useFormatTime } from "./timeZone";

const draftOf = (job?: JobView): JobDraft => ({
  name: job?.name ?? "",
  prompt: job?.prompt ?? "",
  schedule: job?.schedule_text ?? "",
  deliver: job?.deliver ?? "",
  folder: job?.folder ?? "",
  model: job?.model?.model ?? "",
  repeat: job?.repeat ?? null,
});

export function JobDialog({ job, onClose }: { job?: JobView; onClose: () => void }): ReactNode {
  const t = useText();
  const words = t.automations;
  const [draft, setDraft] = useState(() => draftOf(job));
  const task = useTask();
  const change = (changes: Partial<JobDraft>): void => setDraft((old) => ({ ...old, ...changes }));
  const bound = (key: Exclude<keyof JobDraft, "repeat">): FieldBinding => ({
    value: draft[key],
    onChange: (value) => change({ [key]: value }),
  });
  const save = (): void =>
    task.run(() => automations.saveJob(job?.id ?? null, draft).then(onClose));
  const filled = draft.prompt.trim() !== "" && draft.schedule.trim() !== "";
  return (
    <Dialog wide title={job ? words.editJob : words.newJob} onClose={onClose}>
      <Form onSubmit={save}>
        <AreaField
          autoFocus
          label={words.prompt}
          hint={words.promptHint}
          rows={4}
          {...bound("prompt")}
        />
        <ScheduleField {...bound("schedule")} />
        <div className="job-fields">
          <TextField label={t.common.name} placeholder={t.common.optional} {...bound("name")} />
          <TextField
            code
            label={words.deliver}
            placeholder="log"
            hint={words.deliverHint}
            {...bound("deliver")}
          />
        </div>
        <Disclosure label={words.more}>
          <div className="stack">
            <TextField code label={words.folder} hint={words.folderHint} {...bound("folder")} />
            <div className="job-fields">
              <TextField
                code
                label={words.model}
                placeholder={words.byDefault}
                {...bound("model")}
              />
              <TextField
                label={words.repeat}
                placeholder={words.forever}
                inputMode="numeric"
                value={draft.repeat ?? ""}
                onChange={(text) => {
                  if (/^\d{0,6}$/.test(text)) change({ repeat: Number(text) || null });
                }}
              />
            </div>
          </div>
        </Disclosure>
        <div className="pinned stack">
          {task.state === "failed" && <ProblemNote problem={task.failure} inForm />}
          <FormButtons disabled={!filled || task.state === "running"} onCancel={onClose} />
        </div>
      </Form>
    </Dialog>
  );
}

interface FieldBinding {
  value: string;
  onChange: (value: string) => void;
}

/** Previews the next run times, so that a mistake is seen before it is saved. */
function ScheduleField({ value, onChange }: FieldBinding): ReactNode {
  const { automations: words } = useText();
  const formatTime = useFormatTime();
  const zone = use(TimeZoneContext);
  const times = useQuery(automations.preview, [value]);
  const names = Object.keys(SCHEDULE_PRESETS) as (keyof typeof SCHEDULE_PRESETS)[];
  return (
    <div className="job-schedule">
      <TextField
        code
        label={zone ? words.scheduleIn(zone) : words.schedule}
        hint={
          times.state === "ready"
            ? words.next(times.value.map(formatTime).join(" · "))
            : words.scheduleHint
        }
        value={value}
        onChange={onChange}
      />
      <div className="row">
        {names.map((name) => (
          <Button key={name} small onClick={() => onChange(SCHEDULE_PRESETS[name])}>
            {words.usual[name]}
          </Button>
        ))}
      </div>
    </div>
  );
}
