import { Ban, BookOpen, FileText, KeyRound, Plug, Settings, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { WithCode } from "../components/WithCode";
import type { ImportItem, ImportPlan, Problem } from "../engine/protocol";
import { useText } from "../i18n/text";
import { translateProblem } from "../i18n/wording";
import { detailOf, ProblemNotes } from "../problems/ProblemNote";
import { itemsWithOutcome } from "./sources";

const ICONS = {
  server: Plug,
  skill: BookOpen,
  instructions: FileText,
  deny_rule: Ban,
  setting: Settings,
};

/** Lists what an import would add (or has added, once `done`), and what it skips. */
export function PlanItems({ plan, done }: { plan: ImportPlan; done?: boolean }): ReactNode {
  const t = useText();
  const groups = [
    [done ? t.imports.brought : t.imports.coming, itemsWithOutcome(plan, "new")],
    [t.imports.skipped, itemsWithOutcome(plan, "skipped")],
    [t.imports.present, itemsWithOutcome(plan, "present")],
  ] as const;
  return (
    <>
      <ProblemNotes problems={plan.problems} inForm />
      {groups.map(
        ([title, items]) =>
          items.length > 0 && (
            <section key={title} className="import-group" aria-label={title}>
              <h3 className="hint strong">{title}</h3>
              <ul className="card">
                {items.map((item, index) => (
                  <Item key={index} item={item} />
                ))}
              </ul>
            </section>
          ),
      )}
    </>
  );
}

function Item({ item }: { item: ImportItem }): ReactNode {
  const t = useText();
  const { kind, name, detail, outcome, variables, notes } = item;
  const Icon = ICONS[kind];
  return (
    <li className="import-item" aria-label={name}>
      <Icon className="muted" />
      <div className="grow">
        <div className="row">
          <span className="strong">{name}</span>
          <span className="badge">{t.imports.kinds[kind]}</span>
        </div>
        {outcome.kind !== "present" && (
          <>
            <p
              className={
                kind === "server" || kind === "deny_rule" ? "muted mono as-typed" : "muted"
              }
            >
              {detail}
            </p>
            <p className="hint path">{t.imports.from(item.from)}</p>
            {outcome.kind === "skipped" && <Remark problem={outcome.problem} />}
            {variables.length > 0 && (
              <div className="import-remark muted">
                <KeyRound />
                <p>
                  {t.imports.secrets} <code>{variables.join(", ")}</code>
                </p>
              </div>
            )}
            {notes.map((note, index) => (
              <Remark key={index} problem={note} />
            ))}
          </>
        )}
      </div>
    </li>
  );
}

function Remark({ problem }: { problem: Problem }): ReactNode {
  const t = useText();
  const [what] = translateProblem(t.problems, problem);
  return (
    <div className="import-remark caution">
      <TriangleAlert />
      <div>
        <WithCode text={what} />
        <p className="hint as-typed">{detailOf(problem)}</p>
      </div>
    </div>
  );
}
