import { BookOpen } from "lucide-react";
import { type ReactNode, useState } from "react";

import { CopyButton } from "../components/CopyButton";
import { Dialog } from "../components/Dialog";
import { Await } from "../components/Page";
import { Switch } from "../components/Switch";
import { skills } from "../engine/commands";
import type { Skill } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useText } from "../i18n/text";
import { runWithToast } from "../problems/report";

export function SkillRow({ skill }: { skill: Skill }): ReactNode {
  const t = useText();
  const { name, description, category, enabled, runs_here } = skill;
  const [reading, setReading] = useState(false);
  return (
    <li className="lit list-row" aria-label={name}>
      <button className="row list-summary" onClick={() => setReading(true)}>
        <span className="tile">
          <BookOpen />
        </span>
        <span className="grow">
          <span className="row">
            <span className="strong truncate">{name}</span>
            {category && <span className="badge">{category}</span>}
            {!runs_here && <span className="badge warning">{t.skills.elsewhere}</span>}
          </span>
          <span className="hint truncate">{description}</span>
        </span>
      </button>
      <Switch
        label={t.common.enable(name)}
        checked={enabled}
        onChange={(wanted) => runWithToast(skills.setEnabled(name, wanted))}
      />
      {reading && (
        <Dialog wide title={name} onClose={() => setReading(false)}>
          <SkillText skill={skill} />
        </Dialog>
      )}
    </li>
  );
}

/** Plain text, since rendered Markdown would hide parts that the model reads. */
function SkillText({ skill: { name, description, path } }: { skill: Skill }): ReactNode {
  const t = useText();
  const text = useQuery(skills.text, [name]);
  return (
    <div className="stack">
      <p className="muted">{description}</p>
      <Await query={text}>
        {(body) => (
          <div className="code-block" tabIndex={0} role="group" aria-label={t.skills.body}>
            <div className="code-bar">
              <span className="truncate" title={path}>
                {path}
              </span>
              <CopyButton text={path} label={t.settings.copyPath} />
            </div>
            <pre className="as-typed">{body.trim()}</pre>
          </div>
        )}
      </Await>
    </div>
  );
}
