import { type ReactNode, useEffect, useRef, useState } from "react";

import { Button } from "../components/Button";
import { Checkbox } from "../components/Checkbox";
import { Disclosure } from "../components/Disclosure";
import { Form } from "../components/Field";
import { Note } from "../components/Note";
import { setups } from "../engine/commands";
import type { CautionLevel, SecretUse, SetupCard, SetupField, SetupStep } from "../engine/protocol";
import { useTask } from "../engine/useTask";
import { useText } from "../i18n/text";
import { ProblemNote } from "../problems/ProblemNote";
import { CardTrust } from "../trust/CardTrust";
import { Offer, PostInstall } from "./Offer";
import { useOpenedHere } from "./openSetupCard";
import { ValueField } from "./ValueField";

/** More than these are folded away. */
const MAX_OPTIONAL_FIELDS = 3;

interface SetupFormState {
  values: ReadonlyMap<string, string>;
  allowSecrets: boolean;
  /** It is missing until the user chooses one, and the card's own applies. */
  caution?: CautionLevel;
  /** Connect has been pressed. */
  tried: boolean;
  /** The form differs from what was tried last. */
  changed: boolean;
}

export const EMPTY_SETUP_FORM: SetupFormState = {
  values: new Map(),
  allowSecrets: false,
  tried: false,
  changed: false,
};

interface Props {
  card: SetupCard;
  step: Extract<SetupStep, { kind: "form" }>;
  entered: SetupFormState;
  onChange: (entered: SetupFormState) => void;
  onCancel: () => void;
}

export function SetupForm({ card, step, entered, onChange, onCancel }: Props): ReactNode {
  const t = useText();
  const { id, offer, fields, secret_uses } = card;
  const form = useRef<HTMLFormElement>(null);
  const end = useRef<HTMLDivElement>(null);
  const task = useTask();
  const caution = entered.caution ?? card.caution;
  const problem = task.state === "failed" ? task.failure : step.problem;
  const valueOf = ({ name, value }: SetupField): string => entered.values.get(name) ?? value;
  const missing = (field: SetupField): boolean =>
    field.required && !field.has_secret && valueOf(field).trim() === "";
  const ready = !fields.some(missing) && (secret_uses.length === 0 || entered.allowSecrets);

  // Focus a control only if the user opened the card, since they may be typing elsewhere.
  const expected = useOpenedHere(id) && offer.origin.kind === "catalog";
  const [reopened] = useState(entered.tried);
  useEffect(() => {
    const control = form.current?.querySelector<HTMLElement>(".input, [type=submit]:enabled");
    (((expected || reopened) && control) || form.current)?.focus({ preventScroll: true });
  }, [expected, reopened]);

  const problemKey = problem && JSON.stringify(problem);
  useEffect(() => {
    if (problemKey) end.current?.scrollIntoView({ block: "nearest" });
  }, [problemKey]);

  const change = (part: Partial<SetupFormState>): void =>
    onChange({ ...entered, ...part, changed: true });
  const connect = (): void => {
    // An empty secret is left out, which keeps the one that the engine has.
    const given = fields.filter((field) => !field.secret || valueOf(field) !== "");
    const values = Object.fromEntries(given.map((field) => [field.name, valueOf(field)]));
    onChange({ ...entered, tried: true, changed: false });
    task.run(() =>
      setups.connect(id, { values, allow_secret_uses: entered.allowSecrets, caution }),
    );
  };

  const optional = fields.filter((field) => !field.required && !field.secret);
  const folded = optional.length > MAX_OPTIONAL_FIELDS ? optional : [];
  const control = (field: SetupField): ReactNode => (
    <ValueField
      key={field.name}
      field={field}
      value={valueOf(field)}
      onChange={(value) => change({ values: new Map(entered.values).set(field.name, value) })}
    />
  );

  // If nobody has reviewed the server, the user must scroll past the whole card to reach Connect.
  const pinned = offer.origin.kind === "catalog";
  return (
    <Form ref={form} tabIndex={-1} className="stack setup-form" onSubmit={connect}>
      <Offer offer={offer} />
      {/* Pinned buttons cannot leave this box, so they never cover the plan above it. */}
      <div className="stack">
        {fields.length > 0 && <PostInstall text={offer.post_install} />}
        {fields.filter((it) => !folded.includes(it)).map(control)}
        {folded.length > 0 && (
          <Disclosure label={t.registry.optional(folded.length)}>
            <div className="stack">{folded.map(control)}</div>
          </Disclosure>
        )}
        {card.is_confined !== null && (
          <Checkbox
            checked={card.is_confined}
            onChange={(on) => task.run(() => setups.confine(id, on))}
          >
            {t.registry.confine}
          </Checkbox>
        )}
        {card.trust && (
          <CardTrust
            options={card.trust}
            caution={caution}
            onChange={(next) => change({ caution: next })}
          />
        )}
        {secret_uses.length > 0 && (
          <SecretUses
            uses={secret_uses}
            allowed={entered.allowSecrets}
            onChange={(allowSecrets) => change({ allowSecrets })}
          />
        )}
        <div ref={end} className={pinned ? "stack pinned" : "stack setup-end"}>
          {problem && <ProblemNote problem={problem} inForm onMended={connect} />}
          <div className="actions">
            {step.can_save_anyway && !entered.changed ? (
              <>
                <Button onClick={() => task.run(() => setups.saveAnyway(id))}>
                  {t.models.saveAnyway}
                </Button>
                <span className="grow" />
              </>
            ) : (
              <span className="hint grow">{t.setup.nothingYet}</span>
            )}
            <Button onClick={onCancel}>{t.common.cancel}</Button>
            <Button type="submit" look="primary" busy={task.state === "running"} disabled={!ready}>
              {t.setup.connect}
            </Button>
          </div>
        </div>
      </div>
    </Form>
  );
}

interface SecretUsesProps {
  uses: SecretUse[];
  allowed: boolean;
  onChange: (allowed: boolean) => void;
}

function SecretUses({ uses, allowed, onChange }: SecretUsesProps): ReactNode {
  const t = useText();
  return (
    <Note tone="error" title={t.setup.secretUses}>
      <ul className="secret-uses">
        {uses.map(({ name, key, receiver }, index) => (
          <li key={index}>
            <code>{name}</code> {t.setup.goesTo} <code>{receiver}</code>{" "}
            <span className="hint">{t.setup.usedIn(key)}</span>
          </li>
        ))}
      </ul>
      <Checkbox checked={allowed} onChange={onChange}>
        <span className="strong">{t.setup.allowSecrets}</span>
      </Checkbox>
    </Note>
  );
}
