import { type ReactNode, useState } from "react";

import { Dialog } from "../components/Dialog";
import { Form, FormButtons, Setting, TextField } from "../components/Field";
import { Select } from "../components/Select";
import { settings } from "../engine/commands";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";

interface Props {
  /** Any one of them will do. */
  variables: string[];
  onClose: () => void;
}

export function KeyDialog({ variables, onClose }: Props): ReactNode {
  const t = useText();
  const task = useTask();
  const [name, setName] = useState(variables[0] ?? "");
  const [typed, setTyped] = useState("");
  const value = typed.trim();
  const save = (): void => {
    if (value !== "") task.run(() => settings.setSecret(name, value).then(onClose));
  };
  return (
    <Dialog title={t.toolsets.addKey} onClose={onClose}>
      <Form onSubmit={save}>
        {variables.length > 1 && (
          <Setting label={t.toolsets.variable}>
            <Select
              label={t.toolsets.variable}
              value={name}
              options={variables.map((variable) => ({ value: variable, label: variable }))}
              onChange={setName}
            />
          </Setting>
        )}
        <TextField
          type={name.endsWith("_URL") ? "text" : "password"}
          label={t.common.valueFor(name)}
          hint={t.toolsets.keyHint}
          value={typed}
          onChange={setTyped}
        />
        {task.state === "failed" && <ProblemNote problem={task.failure} inForm />}
        <FormButtons disabled={!value} busy={task.state === "running"} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
