import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";

import { AskFrame, type AskProps } from "../chat/AskFrame";
import { focusComposer } from "../chat/composerFocus";
import { useAnswer } from "../chat/useAnswer";
import { Button } from "../components/Button";
import { Form, Input } from "../components/Field";
import { useText } from "../i18n/text";
import { Subject } from "./RevealedText";

/** Takes the focus from an empty field: a password typed in the composer would go to the model. */
function takeFocus(field: HTMLInputElement | null): void {
  const active = document.activeElement;
  const isField = active instanceof HTMLTextAreaElement || active instanceof HTMLInputElement;
  if (!isField || active.value === "") field?.focus();
}

export function PasswordCard({ ask, question: { command } }: AskProps<"password">): ReactNode {
  const t = useText();
  const [password, setPassword] = useState("");
  const { answer, choice, failure } = useAnswer(ask.id);
  const send = (): void => {
    if (password === "") return;
    answer({ kind: "password", password });
    setPassword("");
    focusComposer();
  };
  return (
    <AskFrame icon={KeyRound} title={t.password.title} hint={t.password.hint}>
      <Subject label={t.concerns.subjects.command} text={command} />
      {failure}
      <Form className="row" onSubmit={send}>
        <Input
          ref={takeFocus}
          type="password"
          label={t.password.field}
          value={password}
          onChange={setPassword}
        />
        {choice(t.forms.decline, { kind: "deny" })}
        <Button type="submit" look="primary" disabled={password === ""}>
          {t.chat.send}
        </Button>
      </Form>
    </AskFrame>
  );
}
