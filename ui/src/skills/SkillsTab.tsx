import { BookOpen, FileText, Import, Plus, RefreshCw, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button, IconButton } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { SearchField } from "../components/Field";
import { Await, Empty, Section } from "../components/Page";
import { search } from "../components/search";
import { skills } from "../engine/commands";
import type { SkillList } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { ImportDialog } from "../imports/ImportDialog";
import { ProblemNotes } from "../problems/ProblemNote";
import { AddSkill } from "./AddSkill";
import { SkillRow } from "./SkillRow";

export function SkillsTab(): ReactNode {
  const t = useText();
  const list = useQuery(skills.list, [], ["skills_changed", "settings_changed"]);
  const [dialog, setDialog] = useState<"add" | "import" | null>(null);
  const add = (): void => setDialog("add");
  const close = (): void => setDialog(null);
  const actions = (
    <>
      <IconButton icon={RefreshCw} label={t.skills.reload} onClick={list.reload} />
      <Button icon={Import} onClick={() => setDialog("import")}>
        {t.imports.open}
      </Button>
      <Button look="primary" icon={Plus} onClick={add}>
        {t.skills.add}
      </Button>
    </>
  );
  return (
    <>
      <Section title={t.skills.title} actions={actions}>
        <Await query={list}>{(found) => <Skills list={found} onAdd={add} />}</Await>
      </Section>
      {list.state === "ready" && <Instructions paths={list.value.instructions} />}
      {dialog === "add" && <AddSkill onClose={close} />}
      {dialog === "import" && <ImportDialog source="claude-code" onClose={close} />}
    </>
  );
}

function Skills({ list, onAdd }: { list: SkillList; onAdd: () => void }): ReactNode {
  const t = useText();
  const [query, setQuery] = useState("");
  const found = search(list.skills, query, (it) => [it.name, it.description, it.category]);
  return (
    <>
      <ProblemNotes problems={list.problems} />
      {list.skills.length > 0 && (
        <SearchField label={t.skills.search} value={query} onChange={setQuery} />
      )}
      {found.length > 0 ? (
        <ul className="card">
          {found.map((skill) => (
            <SkillRow key={skill.path} skill={skill} />
          ))}
        </ul>
      ) : (
        <div className="card">
          {list.skills.length > 0 ? (
            <Empty icon={SearchX} title={t.skills.noMatch} />
          ) : (
            <Empty icon={BookOpen} title={t.skills.none} body={t.skills.noneBody}>
              <Button onClick={onAdd}>{t.skills.addFirst}</Button>
            </Empty>
          )}
        </div>
      )}
      <p className="hint path">{t.skills.keptIn(list.folder)}</p>
    </>
  );
}

function Instructions({ paths }: { paths: string[] }): ReactNode {
  const t = useText();
  return (
    <Section title={t.skills.instructions}>
      {paths.length > 0 && (
        <ul className="card">
          {paths.map((path) => (
            <li key={path} className="setting">
              <FileText className="muted" />
              <span className="mono path grow">{path}</span>
              <CopyButton text={path} label={t.settings.copyPath} />
            </li>
          ))}
        </ul>
      )}
      <p className="hint">
        {paths.length > 0 ? t.skills.instructionsHint : t.skills.noInstructions}
      </p>
    </Section>
  );
}
