import { type ReactNode, useState } from "react";

import { folderName } from "../chat/FolderDialog";
import { Button } from "../components/Button";
import { Checkbox } from "../components/Checkbox";
import { Dialog } from "../components/Dialog";
import { AreaField, Form, TextField } from "../components/Field";
import { SelectField } from "../components/Select";
import { mcp, projects } from "../engine/commands";
import type { ModelChoice, Project } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { useSettings } from "../settings/context";

interface Props {
  folder: string;
  onClose: () => void;
}

/** The settings of the project that `folder` is in. Any other folder becomes a project. */
export function ProjectDialog({ folder, onClose }: Props): ReactNode {
  const view = useQuery(projects.ofFolder, [folder]).value;
  if (!view) return null;
  const name = folderName(folder);
  const blank = { name, folder, instructions: "", model: null, servers: null, chat_cost_limit: "" };
  return <Settings saved={view.project ?? blank} isSaved={view.is_saved} onClose={onClose} />;
}

function Settings(props: { saved: Project; isSaved: boolean; onClose: () => void }): ReactNode {
  const { saved, isSaved, onClose } = props;
  const t = useText();
  const [project, setProject] = useState(saved);
  const change = (part: Partial<Project>): void => setProject({ ...project, ...part });
  const task = useTask();
  const save = (): Promise<void> =>
    projects.save(project, isSaved ? saved.name : null).then(onClose);
  return (
    <Dialog title={t.projects.settingsOf(saved.name)} onClose={onClose}>
      <Form onSubmit={() => task.run(save)}>
        <TextField
          label={t.common.name}
          hint={project.folder}
          value={project.name}
          onChange={(name) => change({ name })}
        />
        <AreaField
          label={t.projects.instructions}
          hint={t.projects.instructionsHint}
          rows={3}
          value={project.instructions}
          onChange={(instructions) => change({ instructions })}
        />
        <Servers chosen={project.servers} onChange={(servers) => change({ servers })} />
        <Model chosen={project.model} onChange={(model) => change({ model })} />
        <TextField
          label={t.projects.limit}
          hint={t.projects.limitHint}
          inputMode="decimal"
          value={project.chat_cost_limit}
          onChange={(chat_cost_limit) => change({ chat_cost_limit })}
        />
        {task.state === "failed" && <ProblemNote problem={task.failure} inForm />}
        <div className="actions pinned">
          {isSaved && (
            <Button
              look="quiet"
              onClick={() => task.run(() => projects.remove(saved.name).then(onClose))}
            >
              {t.projects.forget}
            </Button>
          )}
          <span className="grow" />
          <Button onClick={onClose}>{t.common.cancel}</Button>
          <Button type="submit" look="primary" disabled={project.name.trim() === ""}>
            {t.common.save}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

interface ChoiceProps<T> {
  chosen: T | null;
  onChange: (chosen: T | null) => void;
}

function Model({ chosen, onChange }: ChoiceProps<ModelChoice>): ReactNode {
  const t = useText();
  const { providers, default_model } = useSettings();
  const listed = providers
    .filter(({ configured }) => configured)
    .flatMap(({ id, models }) => models.map((model) => ({ provider: id, model })));
  const label = (it: ModelChoice | null): string =>
    it ? `${it.model} (${it.provider})` : t.projects.followGlobal;
  const all = new Map([null, default_model, ...listed, chosen].map((it) => [label(it), it]));
  return (
    <SelectField
      label={t.projects.model}
      value={label(chosen)}
      options={[...all.keys()].map((key) => ({ value: key, label: key }))}
      onChange={(key) => onChange(all.get(key) ?? null)}
    />
  );
}

function Servers({ chosen, onChange }: ChoiceProps<string[]>): ReactNode {
  const t = useText();
  const servers = useQuery(mcp.list, [], "servers_changed").value?.servers ?? [];
  const names = servers.filter((it) => it.enabled && it.project === null).map((it) => it.name);
  if (names.length === 0) return null;
  return (
    <>
      <Checkbox checked={chosen === null} onChange={(hasAll) => onChange(hasAll ? null : names)}>
        {t.projects.allServers}
      </Checkbox>
      {chosen && (
        <div className="row project-servers choices">
          {names.map((name) => (
            <Checkbox
              key={name}
              checked={chosen.includes(name)}
              onChange={(isOn) =>
                onChange(isOn ? [...chosen, name] : chosen.filter((it) => it !== name))
              }
            >
              {name}
            </Checkbox>
          ))}
        </div>
      )}
    </>
  );
}
