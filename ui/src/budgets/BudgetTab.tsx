import { type ReactNode, useEffect, useRef } from "react";

import { Button } from "../components/Button";
import { Form, TextField } from "../components/Field";
import { Await } from "../components/Page";
import { budgets } from "../engine/commands";
import type { BudgetDraft, ServerView } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { applyEdits, type Edits, setEdits, toSave, useEdits, withPrices } from "./edits";
import { PriceList } from "./PriceList";
import { DEFAULT_UNIT, useSavedBudget } from "./useSavedBudget";

/** Each field's key in config.yaml, which the engine uses to report an invalid value. */
const KEYS = {
  chat_limit: "spend_limit",
  daily_limit: "daily_spend_limit",
  monthly_limit: "monthly_spend_limit",
  unit: "cost_unit",
};

const LIMITS = ["chat_limit", "daily_limit", "monthly_limit"] as const;

export function BudgetTab({ server }: { server: ServerView }): ReactNode {
  const saved = useSavedBudget(server.name);
  return <Await query={saved}>{(value) => <BudgetForm server={server} saved={value} />}</Await>;
}

function BudgetForm({ server, saved }: { server: ServerView; saved: BudgetDraft }): ReactNode {
  const t = useText();
  const { name } = server;
  const form = useRef<HTMLFormElement>(null);
  const edits = useEdits(name);
  const saving = useTask<boolean>();
  const draft = applyEdits(saved, edits);

  const failure = saving.state === "failed" ? saving.failure : null;
  const inFile = !edits && server.status.state === "failed" ? server.status.problem : null;
  const problem = failure ?? inFile;
  const wrongKey = problem?.code === "invalid_value" ? problem.key : null;
  const wrongTool = draft.prices.find(({ tool }) =>
    ["", ".credits"].some((part) => wrongKey === `tool_costs.${tool}${part}`),
  )?.tool;
  const atField = wrongTool !== undefined || Object.values(KEYS).some((key) => key === wrongKey);
  useEffect(() => {
    if (failure) form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [failure]);

  const change = (next: Edits | undefined): void => {
    saving.reset();
    setEdits(name, next && { ...edits, ...next });
  };
  const save = async (): Promise<boolean> => {
    await budgets.save(name, toSave(draft));
    setEdits(name, undefined);
    return true;
  };
  const bind = (field: keyof typeof KEYS, rule: string) => ({
    value: draft[field],
    error: wrongKey === KEYS[field] ? rule : undefined,
    onChange: (value: string): void => change({ [field]: value }),
  });

  return (
    <Form ref={form} onSubmit={() => saving.run(save)}>
      <div className="field">
        <div className="limit-fields">
          {LIMITS.map((field) => (
            <TextField
              key={field}
              inputMode="decimal"
              label={t.budgets.limitFields[field]}
              placeholder={t.budgets.noLimit}
              {...bind(field, t.budgets.invalid.amount)}
            />
          ))}
          <TextField
            label={t.budgets.unit}
            placeholder={DEFAULT_UNIT}
            {...bind("unit", t.budgets.invalid.unit)}
          />
        </div>
        <p className="hint">{t.budgets.limitsHint}</p>
      </div>
      <PriceList
        server={server}
        saved={saved.prices}
        prices={draft.prices}
        wrongTool={wrongTool}
        onChange={(...rows) => change({ prices: withPrices(edits?.prices ?? [], rows) })}
      />
      <div className="pinned stack">
        {failure && !atField && <ProblemNote problem={failure} />}
        <div className="actions">
          <span className="muted" role="status">
            {edits ? t.budgets.unsaved : saving.state === "done" && t.mcp.saved}
          </span>
          {edits && <Button onClick={() => change(undefined)}>{t.mcp.discard}</Button>}
          <Button
            type="submit"
            look="primary"
            busy={saving.state === "running"}
            // Saving an unchanged form can repair a malformed entry.
            disabled={!edits && server.status.state !== "failed"}
          >
            {t.common.save}
          </Button>
        </div>
      </div>
    </Form>
  );
}
