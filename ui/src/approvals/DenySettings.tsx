import { X } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button, IconButton } from "../components/Button";
import { Form, Input, Setting } from "../components/Field";
import { Section } from "../components/Page";
import { rules } from "../engine/commands";
import type { DenyRules } from "../engine/protocol";
import { useQuery } from "../engine/useQuery";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote, ProblemNotes } from "../problems/ProblemNote";
import { useSettings } from "../settings/context";
import { RevealedText } from "../tools/RevealedText";
import { isIgnoredRestriction } from "./restrictions";

const EXAMPLES = { commands: "git push*", paths: "~/taxes", sites: "example.com" };
const LISTS = ["commands", "paths", "sites"] as const;

export function DenySettings(): ReactNode {
  const t = useText();
  const denied = useQuery(rules.denied, [], "settings_changed");
  const dropped = useSettings().config_warnings.filter(isIgnoredRestriction);
  return (
    <Section title={t.denied.title}>
      <p className="muted">{t.denied.hint}</p>
      <ProblemNotes problems={dropped} inConfig />
      {denied.state === "failed" && <ProblemNote problem={denied.failure} inConfig />}
      {denied.state === "ready" && (
        <div className="card">
          {LISTS.map((list) => (
            <DenyList key={list} list={list} items={denied.value[list]} />
          ))}
        </div>
      )}
    </Section>
  );
}

function DenyList({ list, items }: { list: keyof DenyRules; items: string[] }): ReactNode {
  const t = useText();
  const [label, hint] = t.denied.lists[list];
  const [typed, setTyped] = useState("");
  const task = useTask();
  const rule = typed.trim();

  // Read the rules again, so that one that was added to the file meanwhile is not lost.
  const change = async (edit: (items: string[]) => string[]): Promise<void> => {
    const saved = await rules.denied();
    await rules.setDenied({ ...saved, [list]: edit(saved[list]) });
  };
  const add = async (): Promise<void> => {
    await change((saved) => [...new Set([...saved, rule])]);
    setTyped((now) => (now === typed ? "" : now));
  };

  return (
    <div className="stack deny-list" role="group" aria-label={label}>
      <Setting label={label} hint={hint}>
        <Form className="row" onSubmit={() => rule !== "" && task.run(add)}>
          <Input
            code
            aria-label={t.denied.addTo(label)}
            placeholder={t.denied.example(EXAMPLES[list])}
            value={typed}
            onChange={setTyped}
          />
          <Button type="submit" disabled={rule === ""}>
            {t.denied.add}
          </Button>
        </Form>
      </Setting>
      {items.length > 0 && (
        <ul>
          {items.map((item, index) => (
            <li key={index} className="mono">
              <span>
                <RevealedText text={item} />
              </span>
              <IconButton
                small
                icon={X}
                label={t.denied.remove(item)}
                onClick={() => task.run(() => change((saved) => saved.filter((it) => it !== item)))}
              />
            </li>
          ))}
        </ul>
      )}
      {task.state === "failed" && <ProblemNote problem={task.failure} />}
    </div>
  );
}
