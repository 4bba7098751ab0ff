import { type ReactNode, useState } from "react";

import { Dialog } from "../components/Dialog";
import { Disclosure } from "../components/Disclosure";
import { AreaField, Form, FormButtons, Input, TextField } from "../components/Field";
import { SelectField } from "../components/Select";
import { automations } from "../engine/commands";
import type { JobDraft, JobView } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { JobRules } from "./JobRules";
import { recurrenceOf, scheduleText } from "./recurrence";
import { ScheduleField } from "./ScheduleField";
import { targetName } from "./targets";

const draftOf = (job?: JobView): JobDraft => ({
  name: job?.name ?? "",
  prompt: job?.prompt ?? "",
  schedule: job?.schedule_text ?? scheduleText(recurrenceOf(job)),
  deliver: job?.deliver ?? "inbox",
  folder: job?.folder ?? "",
  model: job?.model?.model ?? "",
  repeat: job?.repeat ?? null,
  rules: job?.rules ?? { servers: null, allowed_commands: [], spend_limit: null, cost_limit: null },
});

interface Props {
  job?: JobView;
  /** The chats that the config names, as targets. */
  chats: string[];
  onSaved?: () => void;
  onClose: () => void;
}

export function JobDialog({ job, chats, onSaved, onClose }: Props): ReactNode {
  const t = useText();
  const words = t.automations;
  const [draft, setDraft] = useState(() => draftOf(job));
  const task = useTask();
  const change = (changes: Partial<JobDraft>): void => setDraft((old) => ({ ...old, ...changes }));
  const bound = (key: Exclude<keyof JobDraft, "repeat" | "rules">): FieldBinding => ({
    value: draft[key],
    onChange: (value) => change({ [key]: value }),
  });
  const save = (): void =>
    task.run(() =>
      automations
        .saveJob(job?.id ?? null, draft)
        .then(onSaved)
        .then(onClose),
    );
  const filled = [draft.prompt, draft.schedule, draft.deliver].every((text) => text.trim() !== "");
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
        <ScheduleField job={job} {...bound("schedule")} />
        <div className="job-fields">
          <TextField label={t.common.name} placeholder={t.common.optional} {...bound("name")} />
          <TargetField chats={chats} {...bound("deliver")} />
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
            <JobRules rules={draft.rules} onChange={(rules) => change({ rules })} />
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

interface TargetProps extends FieldBinding {
  chats: string[];
}

function TargetField({ chats, value, onChange }: TargetProps): ReactNode {
  const t = useText();
  const [known] = useState(() => [...new Set(["inbox", ...chats, value, "log"])]);
  const [isTyped, setIsTyped] = useState(false);
  const options = known.map((target) => ({ value: target, label: targetName(t, target) }));
  return (
    <div className="stack job-target">
      <SelectField
        label={t.automations.deliver}
        value={isTyped ? "" : value}
        options={[...options, { value: "", label: t.automations.otherChat }]}
        onChange={(target) => {
          setIsTyped(target === "");
          onChange(target);
        }}
      />
      {isTyped && (
        <Input
          code
          label={t.automations.otherChat}
          placeholder="telegram:CHAT_ID"
          value={value}
          onChange={onChange}
        />
      )}
    </div>
  );
}
