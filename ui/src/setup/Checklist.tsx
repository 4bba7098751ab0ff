import { SearchX, Wrench } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";

import { Button } from "../components/Button";
import { Checkbox } from "../components/Checkbox";
import { SearchField } from "../components/Field";
import { focusWithoutScrolling } from "../components/focus";
import { Empty } from "../components/Page";
import { search } from "../components/search";
import { Segments } from "../components/Select";
import type { Permission, ToolView } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { formatCount } from "../i18n/format";
import { useText } from "../i18n/text";
import { ToolBadges } from "../mcp/ServerTools";
import { ProblemNote } from "../problems/ProblemNote";
import { changedPermissions, type Choice, choiceOf, type Choices, withChange } from "./choices";

/** Some servers have thousands of tools. */
const PAGE_SIZE = 50;

interface Props {
  tools: ToolView[];
  onConfirm: (choices: Record<string, Permission>) => Promise<void>;
  onCancel: () => void;
}

export function Checklist({ tools, onConfirm, onCancel }: Props): ReactNode {
  const t = useText();
  const [choices, setChoices] = useState<Choices>(new Map());
  const task = useTask();
  const ticked = tools.filter((tool) => choiceOf(choices, tool).enabled);
  const tokens = ticked.reduce((sum, tool) => sum + tool.tokens, 0);
  return (
    <div className="stack">
      {tools.length === 0 ? (
        <Empty icon={Wrench} title={t.mcp.noTools} body={t.setup.offersNone} />
      ) : (
        <Tools tools={tools} choices={choices} onChange={setChoices} />
      )}
      <div className="pinned stack">
        {task.state === "failed" && <ProblemNote problem={task.failure} inForm />}
        <div className="actions">
          <span className="hint numeric grow" role="status">
            {t.setup.ticked(ticked.length, tools.length, formatCount(t, tokens))}
          </span>
          <Button onClick={onCancel}>{t.common.cancel}</Button>
          <Button
            ref={focusWithoutScrolling}
            look="primary"
            busy={task.state === "running"}
            onClick={() => task.run(() => onConfirm(changedPermissions(choices, tools)))}
          >
            {t.setup.confirm}
          </Button>
        </div>
      </div>
    </div>
  );
}

interface ToolsProps {
  tools: ToolView[];
  choices: Choices;
  onChange: (choices: Choices) => void;
}

function Tools({ tools, choices, onChange }: ToolsProps): ReactNode {
  const t = useText();
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(PAGE_SIZE);

  // The dialog would get Esc before the filter does, and closing it would discard the sign-in.
  useEffect(() => {
    if (filter === "") return;
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      setFilter("");
    };
    window.addEventListener("keydown", onKeyDown, { capture: true });
    return () => window.removeEventListener("keydown", onKeyDown, { capture: true });
  }, [filter]);

  const found = search(tools, filter, ({ name, description }) => [name, description]);
  const tickFound = (label: string, enabled: boolean): ReactNode => (
    <Button onClick={() => onChange(withChange(choices, found, { enabled }))}>{label}</Button>
  );
  return (
    <>
      <p className="muted">{t.setup.choose}</p>
      <div className="row">
        <div className="grow">
          <SearchField label={t.mcp.filter} value={filter} onChange={setFilter} />
        </div>
        {tickFound(t.setup.all, true)}
        {tickFound(t.setup.none, false)}
      </div>
      {found.length === 0 ? (
        <Empty icon={SearchX} title={t.mcp.noMatch} />
      ) : (
        <ul className="card checklist">
          {found.slice(0, limit).map((tool) => (
            <Tool
              key={tool.name}
              tool={tool}
              choice={choiceOf(choices, tool)}
              onChange={(change) => onChange(withChange(choices, [tool], change))}
            />
          ))}
        </ul>
      )}
      {found.length > limit && (
        <Button onClick={() => setLimit(limit + PAGE_SIZE)}>{t.mcp.moreTools}</Button>
      )}
    </>
  );
}

interface ToolProps {
  tool: ToolView;
  choice: Choice;
  onChange: (change: Partial<Choice>) => void;
}

function Tool({ tool, choice, onChange }: ToolProps): ReactNode {
  const t = useText();
  const options = [
    { value: false, label: t.approvals.permissions.allow },
    { value: true, label: t.approvals.permissions.ask },
  ];
  return (
    <li className="row">
      <Checkbox
        label={tool.name}
        checked={choice.enabled}
        onChange={(enabled) => onChange({ enabled })}
      >
        <span className="grow">
          <span className="row">
            <span className="mono strong truncate">{tool.name}</span>
            <ToolBadges tool={tool} />
          </span>
          <span className="hint truncate" title={tool.description}>
            {tool.description}
          </span>
        </span>
      </Checkbox>
      {choice.enabled && (
        <Segments
          small
          label={t.setup.whenCalled(tool.name)}
          value={choice.asks}
          options={options}
          onChange={(asks) => onChange({ asks })}
        />
      )}
    </li>
  );
}
