import { Pencil, Plus, Trash } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button, IconButton } from "../components/Button";
import { Confirm, Dialog } from "../components/Dialog";
import { AreaField, Form, FormButtons } from "../components/Field";
import { Await, Section } from "../components/Page";
import { memory } from "../engine/commands";
import type { MemoryChange, MemoryTarget, MemoryView } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { RevealedText } from "../tools/RevealedText";

export function MemorySettings(): ReactNode {
  const t = useText();
  // An agent in another process may change the files, which shows here only as `chats_changed`.
  const files = useQuery(memory.list, [], ["memory_changed", "settings_changed", "chats_changed"]);
  return (
    <Section title={t.memory.title}>
      <Await query={files}>
        {(all) => all.map((it) => <MemoryFile key={it.target} {...it} />)}
      </Await>
      <p className="hint">{t.memory.hint}</p>
    </Section>
  );
}

function MemoryFile(file: MemoryView): ReactNode {
  const { target, path, enabled, entries, used, limit, problem } = file;
  const t = useText();
  /** The entry that is being edited. The empty string means a new one. */
  const [editing, setEditing] = useState<string | null>(null);
  const [removing, setRemoving] = useState<string | null>(null);
  const title = t.memory.targets[target];
  return (
    <div className="card" role="group" aria-label={title}>
      <div className="setting card-head">
        <span className="strong" title={path}>
          {title}
        </span>
        {!enabled && <span className="badge warning">{t.memory.off}</span>}
        <span className="hint numeric grow">{t.memory.used(used, limit)}</span>
        <Button small icon={Plus} disabled={problem !== null} onClick={() => setEditing("")}>
          {t.memory.add}
        </Button>
      </div>
      {problem && <ProblemNote problem={problem} inForm />}
      {!problem && entries.length === 0 && <p className="setting muted">{t.memory.none}</p>}
      {entries.map((entry, index) => (
        <div key={index} className="setting memory-entry" role="group" aria-label={entry}>
          <p className="as-typed grow">
            <RevealedText text={entry} />
          </p>
          <IconButton small icon={Pencil} label={t.memory.edit} onClick={() => setEditing(entry)} />
          <IconButton
            small
            icon={Trash}
            label={t.common.remove}
            onClick={() => setRemoving(entry)}
          />
        </div>
      ))}
      {editing !== null && (
        <EntryDialog target={target} saved={editing} onClose={() => setEditing(null)} />
      )}
      {removing !== null && (
        <Confirm
          title={t.memory.forget}
          body={removing}
          onConfirm={() => memory.change(target, { action: "remove", old_text: removing })}
          onClose={() => setRemoving(null)}
        />
      )}
    </div>
  );
}

interface EntryProps {
  target: MemoryTarget;
  saved: string;
  onClose: () => void;
}

function EntryDialog({ target, saved, onClose }: EntryProps): ReactNode {
  const t = useText();
  const task = useTask();
  const [content, setContent] = useState(saved);
  const change: MemoryChange =
    saved === "" ? { action: "add", content } : { action: "replace", old_text: saved, content };
  return (
    <Dialog title={t.memory.targets[target]} onClose={onClose}>
      <Form onSubmit={() => task.run(() => memory.change(target, change).then(onClose))}>
        <AreaField label={t.memory.entry} rows={5} value={content} onChange={setContent} />
        {task.state === "failed" && <ProblemNote problem={task.failure} inForm />}
        <FormButtons busy={task.state === "running"} onCancel={onClose} />
      </Form>
    </Dialog>
  );
}
